// What the deep lane heard: the draft with the picture's words marked, and who spoke when.

import { player } from "./player.js";

const $ = (id) => document.getElementById(id);
const make = (tag, fields) => Object.assign(document.createElement(tag), fields);
const percent = (share) => `${Math.round(share * 100)}%`;
const SHOWN = 1200; // Characters. Hours of text would push the buttons out of reach.
const CAME_AS = { imported: "Imported text, unchecked.", captions: "Captions, unchecked." };
// Marks are part of a word, or Indic vowel signs would split it.
const WORD = /([\p{L}\p{M}\p{N}'’]+)/u;

export function showDraft({ draft, turns, quality }, clip) {
  $("heard").hidden = !draft && !turns.length;
  const matched = new Set(draft?.matched.map((word) => word.toLowerCase()));
  const text = draft?.text || (draft ? "No words were made out." : "");
  const parts = (text.length > SHOWN ? `${text.slice(0, SHOWN)}…` : text).split(WORD);
  $("draft").replaceChildren(...parts.map((part) => (matched.has(part.toLowerCase()) ? make("mark", { textContent: part }) : part)));
  $("draft-facts").textContent = [
    draft && (CAME_AS[draft.kind] ?? `A machine's draft, by ${draft.model}.`),
    draft?.caption_overlap != null &&
      `Of its keywords, ${percent(draft.caption_overlap)} are in the captions and ${percent(draft.frequent_overlap)} among the words that others use most.`,
    quality && `Sound quality ${quality.toFixed(1)} of 5.`,
  ].filter(Boolean).join(" ");
  showTurns(turns, clip);
}

function showTurns(turns, clip) {
  const labels = [...new Set(turns.map(({ label }) => label))];
  const lanes = labels.map((label, index) => {
    const track = make("span", { className: "track" });
    for (const turn of turns.filter((each) => each.label === label)) {
      const span = make("span", { title: `${turn.start_s.toFixed(1)} to ${turn.end_s.toFixed(1)} s` });
      span.style.left = `${(turn.start_s / clip.sound.duration_s) * 100}%`;
      span.style.width = `${((turn.end_s - turn.start_s) / clip.sound.duration_s) * 100}%`;
      span.onclick = () => player.play(clip, turn.start_s);
      track.append(span);
    }
    const lane = make("div", { className: "lane" });
    lane.append(make("span", { className: "hint", textContent: `Voice ${index + 1}` }), track);
    return lane;
  });
  $("turns").replaceChildren(...lanes);
}
