// Changes that were made on an older version. They wait here until the person uses or discards them.
import { adopt, adoptAll } from "./edits.js";
import { $, clock, make } from "./page.js";
import { same } from "./segments.js";
import { attempt, session } from "./session.js";
import * as unsent from "./unsent.js";

export function offer([copy, ...others]) {
  $("aside").hidden = !copy;
  if (!copy) return;
  const { segments, speakers } = session.doc;
  const absent = (mine) => !segments.some((each) => same(mine, { ...each, id: mine.id }));
  const done = () => {
    session.saver.keep();
    unsent.drop(session.job.id, copy.name);
    offer(others);
    session.select(session.segment);
  };
  if (copy.doc.segments.length === segments.length && !copy.doc.segments.some(absent) && `${copy.doc.speakers}` === `${speakers}`) return done();
  const rows = copy.doc.segments.filter((mine) => copy.changed.includes(mine.id) && absent(mine)).map((mine) => {
    const onclick = () => attempt(() => {
      session.change((doc) => adopt(doc, mine));
      row.remove();
      if (!$("aside-rows").children.length) done();
    });
    const about = `${clock(mine.start)}–${clock(mine.end)} ${copy.doc.speakers[mine.speaker]}${mine.personal ? " (personal)" : ""}`;
    const row = make("li", { className: "row" }, make("button", { className: "small changes", onclick }, "Use this"), about, make("bdi", {}, mine.text));
    if (mine.standard_text) row.append(make("bdi", { className: "hint" }, mine.standard_text));
    return row;
  });
  $("aside-rows").replaceChildren(...(rows.length ? rows : [make("li", {}, "Deleted segments, or speakers’ names.")]));
  $("use-mine").onclick = () => attempt(() => {
    session.change((doc) => adoptAll(doc, copy.doc));
    done();
  });
  $("discard").onclick = () => confirm("Discard these changes for good?") && done();
}
