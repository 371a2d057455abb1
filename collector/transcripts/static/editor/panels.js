// What stands around the rows: the heading, the stimulus, the roster, the guidelines and the history.
import { $, clock, colourOf, make } from "./page.js";
import { MAX_NAME } from "./segments.js";

const DONE = { edit: "edited", submit: "submitted", approve: "approved", correct: "corrected and approved", return: "returned" };
const CAME_AS = { imported: "The imported text", captions: "The captions", read: "The sentence to read" };
const when = (at) => new Date(at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

function aboutParts(spans, duration) {
  const length = spans.reduce((sum, [start, end]) => sum + end - start, 0);
  const which = spans.length === 1 ? "one part of this recording is" : `${spans.length} parts of this recording are`;
  return `Only ${which} to be transcribed: ${clock(length, 0)} of ${clock(duration, 0)}. The rest is greyed out, and you can still play it.`;
}

export function showJob({ release_id, mode, state, speaker, stimulus, guidelines, history, machine, spans, duration_ms, rejected }) {
  $("editor").dataset.mode = mode;
  $("title").textContent = `${{ edit: "Transcribe", check: "Check", read: "View" }[mode]} ${release_id}${speaker && ` · ${speaker}`}`;
  $("state").textContent = state;
  $("finish").textContent = mode === "check" ? "Approve" : "Submit";
  $("rejected").hidden = !rejected;
  $("parts").textContent = spans ? aboutParts(spans, duration_ms) : "";
  $("about-doubts").hidden = $("doubt").hidden = !Object.keys(machine.doubtful ?? {}).length;
  $("finish").hidden = $("skip").hidden = mode === "read";
  $("give-back").hidden = mode !== "check";
  $("picture").hidden = !stimulus?.url;
  if (stimulus?.url) $("picture").src = stimulus.url;
  $("asked").textContent = stimulus?.text ?? "";
  $("guidelines").textContent = guidelines;
  $("draft-kind").textContent = CAME_AS[machine.kind] ?? "The machine’s draft";
  const unchecked = machine.kind === "read" ? "Write what was really said." : "Came with the audio, unchecked.";
  $("model").textContent = machine.kind in CAME_AS ? unchecked : machine.model || "There was no draft text.";
  const returned = state !== "verified" && history.find(({ action }) => action === "return");
  $("returned").textContent = returned ? `Returned by ${returned.author}: ${returned.note}` : "";
  const entries = history.map(({ author, action, at, note }) =>
    make("li", {}, `${author} ${DONE[action]} it`, make("div", { className: "hint" }, when(at)), make("div", { dir: "auto" }, note)));
  $("history").replaceChildren(...(entries.length ? entries : [make("li", { className: "hint" }, "Nothing earlier.")]));
}

export function showDocument({ speakers, segments }, locked) {
  $("progress").textContent = `${segments.filter(({ reviewed }) => reviewed).length} of ${segments.length} reviewed`;
  const roster = $("roster");
  while (roster.children.length > speakers.length) roster.lastChild.remove();
  speakers.forEach((name, n) => {
    if (!roster.children[n]) {
      const number = make("b", {}, n + 1);
      number.style.background = colourOf(n);
      roster.append(make("li", {}, number, make("input", { name: n, dir: "auto", maxLength: MAX_NAME, ariaLabel: `Name of speaker ${n + 1}` })));
    }
    const input = roster.children[n].lastChild;
    if (input.value !== name) input.value = name;
    input.readOnly = locked;
  });
}
