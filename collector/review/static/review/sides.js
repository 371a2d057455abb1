// The picture and waveform of the recording, and beside them those of the one it duplicates.

import { player } from "./player.js";
import { draw } from "./waveform.js";

const MISSING = {
  deleted: "The earlier recording has been deleted.",
  withheld: "The earlier recording is from your own team, so you cannot hear it.",
};
const WHEN = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });
const holder = document.querySelector("#sides");
let sides = [];

const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function showSides({ duplicate }, [own, earlier]) {
  const span = (start) => duplicate && [start, start + duplicate.seconds];
  holder.replaceChildren();
  sides = [side(own, duplicate ? "This one · " : "", span(duplicate?.start_s))];
  if (earlier) sides.push(side(earlier, "Earlier · ", span(duplicate.other_start_s)));
  else if (duplicate) {
    holder.append(Object.assign(document.createElement("p"), { className: "note", textContent: MISSING[duplicate.missing] }));
  }
  document.querySelector("#compare").hidden = !earlier;
  player.play(own, sides[0].shared?.[0] ?? 0);
}

/** Plays the shared span in whichever recording is not being heard. */
export function compare() {
  const other = sides.find(({ clip }) => clip !== player.clip);
  player.play(other.clip, other.shared[0]);
}

function side(clip, label, shared) {
  const figure = document.querySelector("#side").content.firstElementChild.cloneNode(true);
  const { release_id, speaker, stimulus, received_at, duration_s } = clip.sound;
  if (stimulus?.url) Object.assign(figure.querySelector("img"), { src: stimulus.url, hidden: false });
  else figure.querySelector(".prompt p").textContent = stimulus?.is_sentence ? `To read aloud: ${stimulus.text}` : stimulus?.text ?? "No picture or question";
  const caption = `${label}${speaker ?? "Imported"} · ${release_id} · ${WHEN.format(new Date(received_at))}`;
  figure.querySelector("[data-caption]").textContent = caption;
  const canvas = figure.querySelector("canvas");
  canvas.addEventListener("click", ({ offsetX }) => player.play(clip, (offsetX / canvas.clientWidth) * duration_s));
  holder.append(figure);
  return { clip, figure, canvas, shared };
}

export function repaintSides() {
  for (const each of sides) {
    const { clip, figure, canvas, shared } = each;
    const heard = clip === player.clip;
    const waiting = heard && player.blocked ? "Press Space to play." : "";
    figure.classList.toggle("heard", heard);
    write(figure.querySelector("[data-missing]"), clip.problem || waiting);
    write(figure.querySelector("[data-clock]"), `${clock(clip.audio.currentTime)} / ${clock(clip.sound.duration_s ?? 0)}`);
    const state = [clip.audio.currentTime, clip.peaks.length, canvas.clientWidth].join();
    if (state !== each.drawn) draw(canvas, clip, shared);
    each.drawn = state;
  }
}
