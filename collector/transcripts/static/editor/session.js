// The transcript that is open, and the one path by which it changes.
import { doubtsOf } from "./doubts.js";
import { showDocument } from "./panels.js";
import { History } from "./history.js";
import { $, say } from "./page.js";
import { player } from "./player.js";
import { box, boxInUse, boxes, markDoubts, showRows } from "./rows.js";
import { Refused, clamp, insist, partOf } from "./segments.js";
import { timeline } from "./timeline.js";

export const OUTSIDE = "A segment must stay inside one of the parts that are to be transcribed.";

class Session {
  job = null;
  saver = null;
  doubtsIn; // See doubts.js.
  hasSecondLines = false; // The guidelines ask for standard spelling, or the transcript has some.
  #history;
  #id;

  begin(job, saver) {
    const id = job.id === this.job?.id ? this.#id : undefined;
    [this.job, this.saver, this.#history] = [job, saver, new History(saver.doc)];
    const doubtsIn = doubtsOf(job.machine);
    // A checker still sees them, in the words that were let through.
    this.doubtsIn = (segment) => (segment.reviewed && job.mode !== "check" ? [] : doubtsIn(segment));
    markDoubts(this.doubtsIn);
    timeline.parts = job.spans;
    this.hasSecondLines = job.standard_spelling || [this.doc, job.machine.document].some(({ segments }) => segments.some((each) => each.standard_text));
    $("standard").hidden = !this.hasSecondLines;
    const { segments } = this.doc;
    this.select(segments.find((each) => each.id === id) ?? segments.find(({ reviewed }) => !reviewed) ?? segments[0]);
  }

  get doc() {
    return this.#history.doc;
  }

  get segment() {
    return this.doc.segments.find(({ id }) => id === this.#id);
  }

  get locked() {
    return this.job.mode === "read" || this.saver.isLost || Boolean(this.saver.passing);
  }

  /** The [start, end] of each part of the recording that is to be transcribed. */
  get parts() {
    return this.job.spans ?? [[0, this.job.duration_ms]];
  }

  /** The nearest time in the part that the segment in hand lies in. */
  keptInPart(ms) {
    return clamp(ms, ...partOf(this.parts, this.segment));
  }

  get #place() {
    return { id: this.#id, caret: boxInUse().selectionStart, target: boxInUse() };
  }

  requireUnlocked() {
    insist(!this.locked, this.saver.passing ? "This transcript is being sent." : "You can read this transcript, but not change it.");
  }

  /** Makes `edit(doc, segment)` the document. Edits of the same `run` are undone together. */
  change(edit, run) {
    this.requireUnlocked();
    const before = this.doc, place = before.segments.indexOf(this.segment);
    const after = edit(before, this.segment);
    insist(!this.job.spans || after.segments.every((each) => partOf(this.parts, each)), OUTSIDE);
    this.#history.push(after, this.#place, run);
    if (this.doc !== before) this.saver.change(this.doc);
    if (this.segment) this.show();
    else this.select(this.doc.segments[place] ?? this.doc.segments.at(-1));
  }

  /** `way` is "undo" or "redo". */
  travel(way) {
    this.requireUnlocked();
    const step = this.#history[way](this.#place);
    insist(step, `There is nothing to ${way}.`);
    this.saver.change(this.doc);
    this.select(this.doc.segments.find(({ id }) => id === step.place.id) ?? this.doc.segments[0], step.place.caret, step.place.target);
  }

  /** `target` is the box to type in. With no `caret`, that is at its end. */
  select(segment, caret, target = box) {
    if (segment?.id !== this.#id) timeline.choose(null);
    this.#id = segment?.id;
    this.show();
    (segment ? target : $("rows")).focus();
    caret ??= target.value.length;
    if (segment) target.setSelectionRange(caret, caret);
  }

  show() {
    for (const each of boxes) each.readOnly = this.locked;
    this.hasSecondLines ||= Boolean(this.segment?.standard_text);
    showRows(this.doc, this.segment, this.hasSecondLines);
    showDocument(this.doc, this.locked);
    timeline.show(this.doc, this.segment);
  }
}

export const session = new Session();
player.bounds = () => session.job && session.segment;

/** Runs something that the person asked for, and says why if it is refused. */
export async function attempt(action) {
  if (!session.job) return;
  try {
    await action();
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    say(error.message, true);
  }
}
