// Everything that a key or a button does: [keys, what it does, how]. For "Mod" and "Main", see keys.js.
import { ask, pick } from "./dialogs.js";
import * as edits from "./edits.js";
import { changeGain } from "./gain.js";
import { $, clock, say } from "./page.js";
import { player } from "./player.js";
import { restoreText, restoreTurns } from "./draft.js";
import { box, boxInUse, standardBox } from "./rows.js";
import { freshId, insist, lengthOf, partOf } from "./segments.js";
import { OUTSIDE, attempt, session } from "./session.js";
import { needsChecking } from "./standard.js";
import { timeline } from "./timeline.js";
import { togglePauseWhileTyping } from "./typing-pause.js";

const NUDGE_MS = 50, GAIN_STEP_DB = 6, HEARD_SHARE = 0.75;
const CHECK_LINE = "The words of this segment have changed. Check its standard spelling, and press Enter.";
const unreviewed = () => session.doc.segments.filter((each) => !each.reviewed || needsChecking(each));
const neighbour = (by) => session.doc.segments[session.doc.segments.indexOf(session.segment) + by];

function edit(how, ...values) {
  insist(session.segment, "Add a segment first.");
  session.change((doc, segment) => how(doc, segment, ...values));
}

function hear(segment, caret) {
  if (!segment) return;
  session.select(segment, caret);
  player.play(segment.start);
}

/** Makes an edit, and moves to the segment that it creates. */
function create(change) {
  const id = freshId(session.doc);
  change();
  session.select(session.doc.segments.find((each) => each.id === id), 0);
}

function next() {
  if (!session.locked) {
    if (needsChecking(session.segment) && boxInUse() === box) {
      session.select(session.segment, undefined, standardBox);
      return say(CHECK_LINE);
    }
    edit(edits.confirm);
  }
  const following = neighbour(1) ?? unreviewed()[0];
  if (following) return hear(following);
  player.pause();
  if (!session.locked) say(`Every segment is reviewed. ${$("finish").textContent} it with ${$("finish").dataset.keys}.`);
}

/** An empty second line starts as a copy of the first, since most words are spelt alike. */
function otherLine() {
  insist(session.hasSecondLines, "The guidelines do not ask for standard spelling.");
  if (boxInUse() === standardBox) return session.select(session.segment);
  if (!session.locked && !session.segment?.standard_text) edit(edits.setText, box.value, standardBox.name);
  session.select(session.segment, undefined, standardBox);
}

function requireFirstLine() {
  insist(boxInUse() === box, "Do this in the first line. The second follows it.");
}

function split() {
  requireFirstLine();
  create(() => edit(edits.split, player.at, box.selectionStart));
}

function chosenSpan() {
  if (!timeline.span) return null;
  const { start, end = player.at } = timeline.span;
  return { start: Math.min(start, end), end: Math.max(start, end) };
}

function add() {
  const span = chosenSpan() ?? { start: player.at }, part = partOf(session.parts, { start: span.start });
  insist(part || !session.job.spans, OUTSIDE);
  create(() => session.change((doc, near) => edits.add(doc, span, near?.speaker ?? 0, part?.[1] ?? player.duration)));
}

/** Selects the next doubtful word after the caret, going round to the first. */
function nextDoubt() {
  const { segments } = session.doc, here = segments.indexOf(session.segment);
  const doubts = segments.flatMap((segment, n) => session.doubtsIn(segment).map(([from, to]) => ({ segment, n, from, to })));
  const found = doubts.find(({ n, from }) => n > here || (n === here && from >= box.selectionEnd)) ?? doubts[0];
  insist(found, "No word is marked as doubtful.");
  if (found.n !== here) hear(found.segment);
  box.focus();
  box.setSelectionRange(found.from, found.to);
}

function markSpan() {
  timeline.choose(timeline.span && timeline.span.end === undefined ? chosenSpan() : { start: player.at });
  say(timeline.span.end === undefined ? "The span begins here. Press the same keys where it ends." : "The span is chosen.");
}

function personal() {
  requireFirstLine();
  const { selectionStart: from, selectionEnd: to, value } = box, span = chosenSpan();
  if (span) {
    insist(from < to || !value.trim(), "Select the words that are said in the span, too.");
    edit(edits.markPersonal, from, to, span, player.duration);
    timeline.choose(null);
  } else {
    insist(from === to || to - from === value.length, "Choose when these words are said, too: drag over the waveform, or mark a span by key.");
    edit(edits.setPersonal, !session.segment?.personal);
  }
  say(session.segment.personal ? "Marked as personal: releases silence it and drop its words." : "No longer marked as personal.");
}

function chooseSpeaker() {
  session.requireUnlocked();
  const { speakers } = session.doc;
  pick("Who is speaking?", [...speakers, "A new speaker"], (n) => attempt(() =>
    edit((doc, segment) => edits.setSpeaker(n < speakers.length ? doc : edits.addSpeaker(doc), segment, n))));
}

function chooseTag() {
  session.requireUnlocked();
  const { tags } = session.job, target = boxInUse(), { selectionStart: from, selectionEnd: to, value } = target;
  insist(tags.length, "The guidelines have no tags.");
  pick("Insert a tag", tags.map((tag) => `[${tag}]`), (n) => attempt(() => {
    edit(edits.insertTag, tags[n], from, to, target.name);
    session.select(session.segment, target.value.length - value.slice(to).trimStart().length, target);
  }));
}

function restore(how, what) {
  session.change((doc) => how(doc, session.job.machine.document));
  const spared = session.doc.segments.some((each) => each.personal) ? ", except around personal marks" : "";
  say(`Restored the machine’s ${what}${spared}. Undo brings yours back.`);
}

function pass(action, answers) {
  session.requireUnlocked();
  player.pause();
  session.saver.pass(action, answers);
  session.show();
}

/** A check, or work that came back, opens with every row reviewed: a second press must not pass it on unheard. */
function finish() {
  session.requireUnlocked();
  const { job, doc } = session, left = unreviewed(), action = job.mode === "check" ? "approve" : "submit";
  hear(left[0]);
  insist(!left.length, `Review every segment first. Still to do: ${left.length}.`);
  const whole = lengthOf(doc.segments), { played } = player;
  const heard = whole + lengthOf(played) - lengthOf([...doc.segments, ...played]);
  if (heard >= whole * HEARD_SHARE || (action === "submit" && doc !== job.document)) return pass(action);
  player.pause();
  $("heard").textContent = `You have played ${clock(heard, 0)} of its ${clock(whole, 0)} since you opened it.`;
  $("anyway").textContent = `${$("finish").textContent} anyway`;
  $("listen").onclick = () => player.play();
  ask("unheard", () => attempt(() => pass(action)));
}

function skip() {
  session.requireUnlocked();
  ask("skipping", (answers) => attempt(() => pass("skip", answers)));
}

function giveBack() {
  insist(session.job.mode === "check", "Only the person who checks a transcript can return it.");
  ask("returning", (answers) => attempt(() => pass("return", answers)));
}

const jump = (ms) => () => player.seek(player.at + ms);
const moveEdge = (edge, to) => edit((doc, segment) => edits.moveEdge(doc, segment, edge, session.keptInPart(to), player.duration));
const nudge = (edge, ms) => () => moveEdge(edge, session.segment?.[edge] + ms);

export const COMMANDS = {
  next: ["Enter", "Mark as reviewed, and play the next segment", next],
  toggle: ["Escape", "Play or pause", () => player.toggle()],
  replay: ["Mod+KeyR", "Play this segment again", () => player.play(session.segment?.start)],
  loop: ["Mod+KeyQ", "Loop this segment", () => player.toggleLoop()],
  up: ["ArrowUp", "At the start of the text: the segment before", () => hear(neighbour(-1), 0)],
  down: ["ArrowDown", "At the end of the text: the segment after", () => hear(neighbour(1))],
  back2: ["Mod+Comma", "Back 2 s", jump(-2000)],
  on2: ["Mod+Period", "Forward 2 s", jump(2000)],
  back5: ["Mod+Semicolon", "Back 5 s", jump(-5000)],
  on5: ["Mod+Quote", "Forward 5 s", jump(5000)],
  slower: ["Mod+Minus", "Slower", () => player.changeRate(-0.25)],
  faster: ["Mod+Equal", "Faster", () => player.changeRate(0.25)],
  quieter: ["Mod+Shift+BracketLeft", "Quieter", () => changeGain(-GAIN_STEP_DB)],
  louder: ["Mod+Shift+BracketRight", "Louder", () => changeGain(GAIN_STEP_DB)],
  typingPause: ["Mod+Shift+KeyQ", "Pause while typing, or not", togglePauseWhileTyping],
  doubt: ["Mod+KeyZ", "Select the next doubtful word", nextDoubt],
  zoomOut: ["Mod+Shift+Minus", "Zoom out", () => timeline.zoom(0.5)],
  zoomIn: ["Mod+Shift+Equal", "Zoom in", () => timeline.zoom(2)],
  split: ["Shift+Enter", "Split at the playhead and the caret", split],
  merge: ["Mod+KeyJ", "Merge with the next segment", () => edit(edits.merge)],
  add: ["Mod+KeyI", "Add a segment at the playhead, or on the span", add],
  remove: ["Mod+KeyX", "Delete this segment", () => edit(edits.remove)],
  speaker: ["Mod+KeyW", "Then a number: set the speaker", chooseSpeaker],
  tag: ["Mod+KeyG", "Then a number: insert a tag", chooseTag],
  standard: ["Mod+Shift+KeyS", "Go to the line in standard spelling, or back", otherLine],
  span: ["Mod+KeyM", "Begin or end a span at the playhead", markSpan],
  personal: ["Mod+KeyC", "Mark as personal: this segment, or the selected words and the span", personal],
  reviewed: ["Mod+KeyU", "Mark as reviewed or not", () => edit(edits.setReviewed, !session.segment?.reviewed)],
  startHere: ["Mod+BracketLeft", "Start at the playhead", () => moveEdge("start", player.at)],
  endHere: ["Mod+BracketRight", "End at the playhead", () => moveEdge("end", player.at)],
  startEarlier: ["Mod+Shift+Comma", "Start 50 ms earlier", nudge("start", -NUDGE_MS)],
  startLater: ["Mod+Shift+Period", "Start 50 ms later", nudge("start", NUDGE_MS)],
  endEarlier: ["Mod+Shift+Semicolon", "End 50 ms earlier", nudge("end", -NUDGE_MS)],
  endLater: ["Mod+Shift+Quote", "End 50 ms later", nudge("end", NUDGE_MS)],
  undo: ["Main+KeyZ", "Undo", () => session.travel("undo")],
  redo: ["Main+Shift+KeyZ", "Redo", () => session.travel("redo")],
  finish: ["Main+Enter", "Submit or approve, and open the next", finish],
  giveBack: ["Mod+Backslash", "Return it with a note", giveBack],
  skip: ["Mod+Shift+Backslash", "Skip it, with a reason", skip],
  help: ["Mod+Slash", "Show these keys", () => $("help").showModal()],
  addSpeaker: [null, "Add a speaker", () => session.change(edits.addSpeaker)],
  restoreText: [null, "Put the machine’s words on your turns", () => restore(restoreText, "text")],
  restoreTurns: [null, "Put your words on the machine’s turns", () => restore(restoreTurns, "turns")],
};

export function run(name) {
  say("");
  return attempt(COMMANDS[name][2]);
}
