// "My recordings": those still on this phone, then those that the server has.

import * as outbox from "./outbox.js";
import { $, campaign, clock, copyOf, gettext, on, say, show, whileBusy } from "./page.js";
import { callAs, chosen, idsOf } from "./speakers.js";
import { poll, secondsAdded } from "./progress.js";
import * as store from "./takestore.js";

const player = $("take-player");
let drawing = 0;
let drawn, playing;

export function open() {
  show("takes");
  draw();
}

function clear() {
  if (!$("takes").hidden) return;
  drawing++;
  drawn = playing = undefined;
  $("take-list").replaceChildren();
  URL.revokeObjectURL(player.src);
  player.removeAttribute("src");
  player.load();
}

async function draw() {
  if ($("takes").hidden || !chosen()) return;
  const [mine, speaker] = [++drawing, chosen()];
  const theirs = (take) => idsOf(speaker).includes(take.speaker.id);
  const here = (await store.all()).filter((take) => theirs(take) && ["saved", "refused"].includes(take.state)).reverse();
  if (mine !== drawing) return;
  if (!drawn) $("take-list").replaceChildren(...here.map(unsentRow));
  let problem = "";
  const sent = await callAs(speaker, "GET", "recordings").catch((failure) => {
    problem = failure.message;
    return [];
  });
  if (mine !== drawing) return;
  say("takes-problem", problem || (here.length + sent.length ? "" : gettext("You have no recordings yet.")));
  // Drawing the same list again would move the focus from under a finger or a screen reader.
  if (drawn === (drawn = JSON.stringify([here, sent]))) return;
  const unsent = here.filter((take) => take.state === "refused" || !sent.some(({ id }) => id === take.uuid));
  const totalAt = (place) => sent.slice(place).reduce((sum, take) => sum + take.credited_s, 0);
  const rows = sent.map((take, place) => sentRow(speaker, take, secondsAdded(totalAt(place), take)));
  $("take-list").replaceChildren(...unsent.map(unsentRow), ...rows);
}

function row(stimulus, texts, actions) {
  const item = copyOf("take-row", { question: stimulus?.text ?? "", ...texts });
  if (stimulus?.url) item.querySelector("img").src = stimulus.url;
  else item.querySelector("img").remove();
  for (const button of item.querySelectorAll("button")) {
    const act = actions[button.dataset.act];
    if (act) button.onclick = () => whileBusy(button, $("takes-problem"), () => act(button));
    else button.remove();
  }
  return item;
}

function unsentRow(take) {
  const refused = take.state === "refused";
  const standing = refused ? gettext("Could not be sent") : gettext("Waiting to send");
  return row(take.stimulus, { standing, length: clock(take.seconds), message: refused ? take.why : "" }, {
    play: (button) => play(button, () => store.audioOf(take)),
    retry: refused && (() => outbox.post(take)),
    download: refused && (() => download(take)),
    delete: () => ifSure(() => (refused ? outbox.discard(take) : outbox.withdraw(take))),
  });
}

function sentRow(speaker, take, seconds) {
  const standing = {
    pending: gettext("Being checked"),
    held: gettext("Waiting for review"),
    rejected: gettext("Not counted"),
    accepted: gettext("+%(seconds)s s", { seconds }),
  }[take.status];
  // The original is a fraction of the size, when this browser can play it.
  const original = Boolean(player.canPlayType(take.type));
  const fetchAudio = async () => {
    const bytes = await callAs(speaker, "GET", `recordings/${take.id}/audio?original=${original}`, { bytes: true });
    return new Blob([bytes], { type: original ? take.type : "audio/wav" });
  };
  const length = take.duration_s ? clock(take.duration_s) : "";
  return row(take.stimulus, { standing, length, message: take.message }, {
    play: (button) => play(button, fetchAudio),
    delete: () => ifSure(() => callAs(speaker, "DELETE", `recordings/${take.id}`).then(poll)),
  });
}

async function ifSure(remove) {
  const question = gettext("Delete this recording for good? It will no longer count. Pay that you have already earned stays yours, but the organiser has to approve it.");
  if (!confirm(`${question}\n\n${campaign.consent.hashes_notice ?? ""}`.trim())) return;
  player.pause();
  await remove();
  await draw();
}

async function play(button, audio) {
  if (playing !== button) {
    player.pause();
    const blob = await audio();
    if (!button.isConnected) return;
    URL.revokeObjectURL(player.src);
    player.src = URL.createObjectURL(blob);
    if (playing) playing.textContent = gettext("Play");
    playing = button;
  }
  if (!player.paused) return player.pause();
  await player.play().catch(({ name }) => {
    // The browser's own message is in English. An abort is only a pause that came first.
    if (name !== "AbortError") throw new Error(gettext("This browser cannot play the recording."));
  });
}

async function download(take) {
  const href = URL.createObjectURL(await store.audioOf(take));
  const name = `${take.uuid}.${take.type.match(/\/(\w+)/)[1]}`;
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

player.onplay = player.onpause = () => {
  if (playing) playing.textContent = player.paused ? gettext("Play") : gettext("Pause");
};
on("screen", clear);
on("outbox", draw);
on("progress", draw);
