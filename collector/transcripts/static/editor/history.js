const DEPTH = 1000;

/** Undo and redo over whole documents, which share the segments that they have in common. */
export class History {
  #past = [];
  #future = [];
  #run;

  constructor(doc) {
    this.doc = doc;
  }

  /** `place` is where the caret was. Changes in a row with the same `run` are undone as one. */
  push(doc, place, run) {
    if (doc === this.doc) return;
    if (!run || run !== this.#run) this.#past = [...this.#past.slice(1 - DEPTH), { doc: this.doc, place }];
    [this.doc, this.#run, this.#future] = [doc, run, []];
  }

  undo(place) {
    return this.#step(this.#past, this.#future, place);
  }

  redo(place) {
    return this.#step(this.#future, this.#past, place);
  }

  #step(from, to, place) {
    const step = from.pop();
    if (!step) return null;
    to.push({ doc: this.doc, place });
    [this.doc, this.#run] = [step.doc, undefined];
    return step;
  }
}
