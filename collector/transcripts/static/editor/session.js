// The transcript that is open, and the one path by which it changes.
import { showDocument } from "./panels.js";
import { History } from "./history.js";
import { $, say } from "./page.js";
import { player } from "./player.js";
import { box, showRows } from "./rows.js";
import { Refused, insist } from "./segments.js";
import { timeline } from "./timeline.js";

class Session {
  job = null;
  saver = null;
  #history;
  #id;

  begin(job, saver) {
    const id = job.id === this.job?.id ? this.#id : undefined;
    [this.job, this.saver, this.#history] = [job, saver, new History(saver.doc)];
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
    return this.job.mode === "read" || Boolean(this.saver.passing);
  }

  get #place() {
    return { id: this.#id, caret: box.selectionStart };
  }

  requireUnlocked() {
    insist(!this.locked, this.saver.passing ? "This transcript is being sent." : "You can read this transcript, but not change it.");
  }

  /** Makes `edit(doc, segment)` the document. Edits of the same `run` are undone together. */
  change(edit, run) {
    this.requireUnlocked();
    const before = this.doc, place = before.segments.indexOf(this.segment);
    this.#history.push(edit(before, this.segment), this.#place, run);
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
    this.select(this.doc.segments.find(({ id }) => id === step.place.id) ?? this.doc.segments[0], step.place.caret);
  }

  select(segment, caret = segment?.text.length) {
    if (segment?.id !== this.#id) timeline.choose(null);
    this.#id = segment?.id;
    this.show();
    (segment ? box : $("rows")).focus();
    if (segment) box.setSelectionRange(caret, caret);
  }

  show() {
    box.readOnly = this.locked;
    showRows(this.doc, this.segment);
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
