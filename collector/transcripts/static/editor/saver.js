// Sends one change at a time, and keeps in the browser whatever has not been acknowledged.
import { takeActiveMs } from "./activity.js";
import { call, newId } from "./api.js";
import { same } from "./segments.js";
import * as unsent from "./unsent.js";

const KEEP_MS = 250, SEND_MS = 1200, RETRY_MS = 4000;

export class Saver {
  #name = newId();
  #sent = null; // Until it is answered, only this very change is sent.
  #activeMs = 0;
  #room = true;
  #trouble = "";
  #keeping;
  #sending;
  #busy = false;
  #closed = false;
  #refused = null; // A document that the server will not take, so it is not sent again.
  passing = null; // {action, note?, reason?}, once the person has submitted, approved, returned or skipped it.
  isLost = false; // It is no longer this person's. Their copy stays in the browser.

  /** `on` has status(sentence, isTrouble), passed(action), overtaken(latest, copy, sentence), lost() and refused(sentence). */
  constructor(job, on) {
    Object.assign(this, { job, on, version: job.version, saved: job.document, doc: job.document });
  }

  get unsaved() {
    return !this.#closed && Boolean(this.doc !== this.saved || this.#sent || this.passing);
  }

  get atRisk() {
    return this.unsaved && !this.#room;
  }

  /** Carries on from a copy that was made on the version now open. Gives back all the others. */
  resume(copies) {
    const others = [];
    for (const copy of copies) {
      const arrived = copy.sent && copy.sent.id === this.job.last_change;
      const current = arrived ? copy.sent.version + 1 === this.version : copy.version === this.version;
      if (arrived && copy.sent.action !== "edit") unsent.drop(this.job.id, copy.name);
      else if (!current || this.unsaved || this.job.mode === "read") others.push(copy);
      else {
        [this.doc, this.passing, this.#sent, this.#activeMs] = [copy.doc, copy.passing, arrived ? null : copy.sent, copy.activeMs];
        unsent.drop(this.job.id, copy.name);
        this.keep();
      }
    }
    this.send();
    return others;
  }

  change(doc) {
    this.doc = doc;
    this.#keeping ??= setTimeout(() => this.keep(), KEEP_MS);
    this.#sending ??= setTimeout(() => this.send(), SEND_MS);
    this.#report();
  }

  pass(action, answers) {
    this.passing = { action, ...answers };
    this.keep();
    this.send();
  }

  /** Keeps and sends nothing more. */
  close() {
    this.#closed = true;
  }

  keep() {
    this.#keeping = clearTimeout(this.#keeping);
    if (this.#closed) return;
    if (this.unsaved) this.#room = unsent.keep(this.job.id, this.#name, this.#copy());
    else unsent.drop(this.job.id, this.#name);
    this.#report();
  }

  async send() {
    this.#sending = clearTimeout(this.#sending);
    if (this.#busy || !this.#hasNews) return this.#report();
    this.#sent ??= this.#nextChange();
    this.#busy = true;
    this.keep();
    try {
      this.#acknowledged(await call("PUT", this.job.id, this.#sent));
    } catch (error) {
      await this.#failed(error);
    }
    this.#busy = false;
    this.keep();
    if (this.#hasNews) this.#sending ??= setTimeout(() => this.send(), this.#trouble ? RETRY_MS : this.passing ? 0 : SEND_MS);
  }

  get #hasNews() {
    return this.unsaved && !this.isLost && Boolean(this.#sent || this.passing || this.doc !== this.#refused);
  }

  #nextChange() {
    const active_ms = this.#activeMs + takeActiveMs();
    this.#activeMs = 0;
    return { id: newId(), version: this.version, document: this.doc, action: "edit", active_ms, ...this.passing };
  }

  #acknowledged({ version }) {
    const { action, document } = this.#sent;
    [this.version, this.saved, this.#sent, this.#trouble] = [version, document, null, ""];
    if (action === "edit") return;
    this.#closed = true;
    unsent.drop(this.job.id, this.#name);
    this.on.passed(action);
  }

  async #failed({ status, code, message }) {
    const signedOut = status === 401 || status === 403;
    this.#trouble = signedOut ? "Sign in again in another tab." : message;
    if (status === 409 || code === "not_yours") {
      // Typing goes on until the other version is here.
      const latest = await call("GET", this.job.id).catch((error) => void (error.status === 404 && this.#lose(error.message)));
      if (!latest || this.#closed) return;
      this.keep();
      this.#closed = true;
      this.on.overtaken(latest, { ...this.#copy(), name: this.#name }, message);
    } else if (status === 404 && this.#sent.action === "skip") {
      this.#acknowledged(this); // It arrived, and only its answer was lost.
    } else if (status === 404 || status === 410) {
      this.#lose(message);
    } else if (status === 400 || status === 413) {
      this.#activeMs += this.#sent.active_ms;
      if (this.#sent.action === "edit") this.#refused = this.#sent.document;
      if (this.passing && this.doc !== this.#refused) this.#trouble = "";
      this.#sent = this.passing = null;
      this.on.refused(message);
    }
  }

  #lose(sentence) {
    [this.isLost, this.#trouble, this.passing] = [true, sentence, null];
    this.on.lost();
  }

  #copy() {
    const saved = new Map(this.saved.segments.map((each) => [each.id, each]));
    const changed = this.doc.segments.filter((each) => each !== saved.get(each.id) && !same(each, saved.get(each.id))).map(({ id }) => id);
    this.#activeMs += takeActiveMs();
    return { version: this.version, doc: this.doc, changed, sent: this.#sent, passing: this.passing, activeMs: this.#activeMs };
  }

  #report() {
    if (this.#closed) return;
    const safety = this.#room ? "Your work is kept in this browser." : "This browser is full: keep this tab open.";
    if (this.#trouble && this.unsaved) this.on.status(`Not saved. ${this.#trouble} ${safety}`, true);
    else this.on.status(this.unsaved ? "Saving…" : "Saved", false);
  }
}
