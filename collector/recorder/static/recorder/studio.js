// The recording screen: one stimulus, and the buttons that fit this moment.

import { capture, leftBehind, reopen } from "./capture.js";
import * as outbox from "./outbox.js";
import { $, clock, emit, gettext, on, say, show } from "./page.js";
import { fetchAhead } from "./pictures.js";
import * as prompts from "./prompts.js";
import { catchUp, chosen } from "./speakers.js";
import { draw, readOut, silence } from "./stimulus.js";

const player = $("player");
let speaker, stimulus, draft, recording;

const isBusy = () => ["starting", "recording"].includes($("studio").dataset.state);

export const isIdle = () => !draft && !isBusy();

export async function enter(newSpeaker) {
  speaker = newSpeaker;
  show("studio", { first: true });
  if (!draft) await advance();
  if (stimulus) prompts.refresh(speaker).catch(() => {});
}

/** Lets go of the last speaker. A take that they did not save stays for when they are back. */
function leave() {
  draft?.release();
  setDraft();
  say("problem");
  speaker = stimulus = undefined;
  silence();
  recording?.stop();
  setState("loading");
}

function setState(state) {
  const hadFocus = $("controls").contains(document.activeElement);
  $("studio").dataset.state = state;
  $("who").disabled = isBusy();
  for (const element of document.querySelectorAll("[data-when]")) {
    element.hidden = !element.dataset.when.split(" ").includes(state);
  }
  if (["stuck", "finished"].includes(state)) emit("stopped");
  if (hadFocus) $("controls").querySelector("button:not([hidden])")?.focus({ preventScroll: true });
}

const rest = () => setState(!draft ? "ready" : draft.silent ? "silent" : "recorded");

function setDraft(next) {
  draft = next;
  player.pause();
  URL.revokeObjectURL(player.src);
  player.removeAttribute("src");
  if (draft) player.src = URL.createObjectURL(draft.audio());
  drawPlay();
}

function present(next) {
  stimulus = next;
  draw(stimulus);
  rest();
  if (!draft) readOut().catch(() => {}); // A browser may wait for a tap on Listen.
  fetchAhead(prompts.upcoming(speaker));
}

async function advance({ restoring = true } = {}) {
  const by = speaker;
  const gone = () => by.id !== speaker?.id;
  const takes = restoring ? await leftBehind(by) : [];
  const [longest] = takes.sort((a, b) => b.seconds - a.seconds);
  const reopened = longest && (await reopen(longest));
  if (gone() || (restoring && !isIdle())) return reopened?.release();
  if (reopened) {
    setDraft(reopened);
    say("problem", gettext("We kept a recording that you had not saved. Play it, then save it."));
    return present(longest.stimulus);
  }
  if (prompts.upcoming(speaker).length) return present(prompts.upcoming(speaker)[0]);
  stimulus = undefined;
  silence();
  setState("loading");
  try {
    await prompts.refresh(speaker);
    if (!stimulus && !gone()) setState("finished");
  } catch (failure) {
    if (stimulus || gone()) return;
    say("problem", failure.message);
    setState("stuck");
    if (failure.code === "consent_needed") emit("consent-needed", speaker);
  }
}

async function start() {
  if (isBusy()) return;
  if (chosen()?.id !== speaker?.id) return emit("home");
  for (const audio of document.querySelectorAll("audio")) audio.pause();
  say("problem");
  say("timer", clock(0));
  setState("starting");
  const by = speaker;
  const gone = () => by.id !== speaker?.id;
  let started;
  try {
    started = await capture(by, stimulus, (level, seconds) => {
      $("level").value = level;
      say("timer", clock(seconds));
    });
  } catch (error) {
    if (gone()) return;
    say("problem", error.message);
    return rest();
  }
  if (gone() || $("studio").hidden) started.stop();
  else {
    recording = started;
    started.staysAwake.then((awake) => ($("may-sleep").hidden = awake));
    setState("recording");
  }
  const made = await started.finished;
  if (gone()) {
    made.release();
    return catchUp().catch(() => {}); // If they have withdrawn, this take goes too.
  }
  const empty = !made.pieces.length;
  // A retake replaces the earlier take only once it is known to be worth having.
  const cutShort = made.interruption && made.take.seconds < draft?.take.seconds;
  if (started.cancelled || empty || cutShort || (made.silent && draft)) {
    await made.discard();
  } else {
    draft?.discard();
    setDraft(made);
  }
  const nothing = gettext("We heard nothing. Check that the microphone is not muted or covered, then try again.");
  const noBytes = gettext("The browser recorded nothing. Please try again.");
  const earlierKept = gettext("That was interrupted, so we kept your earlier recording.");
  const news = cutShort ? earlierKept : empty ? noBytes : made.silent ? nothing : made.interruption;
  if (!started.cancelled) say("problem", news);
  rest();
}

/** Leaves the stimulus on screen, saving the take or, with a note for the server, dropping it. */
async function moveOn(note) {
  if (chosen()?.id !== speaker?.id) return emit("home");
  const [left, done, by] = [draft, stimulus, speaker];
  setDraft();
  say("problem");
  // The next stimulus shows first: nobody should wait for the phone's storage.
  const stored = note ? left?.discard() : outbox.post(left.take, left.pieces).then(left.release);
  prompts.pass(by, done, note, stored);
  advance({ restoring: false });
  await stored;
  for (const take of await leftBehind(by)) {
    if (take.stimulus.id === done.id && take.uuid !== left?.take.uuid) await outbox.discard(take);
  }
  const more = (await leftBehind(by)).length;
  if (more && by.id === speaker?.id && !draft && !isBusy()) advance();
}

function drawPlay() {
  say("play", player.paused ? gettext("Play") : gettext("Pause"));
}

function catchUpWithPrompts() {
  const next = speaker && prompts.upcoming(speaker)[0];
  if (!speaker || draft || isBusy()) return;
  if (next && next.id !== stimulus?.id) present(next);
  else if (!next && stimulus) advance();
  else fetchAhead(prompts.upcoming(speaker));
}

on("speaker", leave);
on("screen", () => $("studio").hidden && recording?.stop());
on("prompts", catchUpWithPrompts);
on("changed-elsewhere", (key) => key?.endsWith(":prompts") && catchUpWithPrompts());
addEventListener("online", () => {
  if (!speaker) return;
  prompts.refresh(speaker).then(() => stimulus || say("problem"), () => {});
});
player.onplay = player.onpause = player.onended = drawPlay;

$("start").onclick = $("again").onclick = $("again-first").onclick = start;
$("stop").onclick = () => recording.stop();
$("cancel").onclick = () => Object.assign(recording, { cancelled: true }).stop();
$("play").onclick = () => (player.paused ? player.play() : player.pause());
$("save").onclick = $("save-anyway").onclick = () => moveOn();
$("skip").onclick = () => {
  if (!draft || confirm(gettext("Skip, and throw away what you just recorded?"))) {
    moveOn(["skips", { stimulus: stimulus.id }]);
  }
};
$("report").onclick = () => {
  if (confirm(gettext("Tell the organiser that this is unsuitable? You will not see it again."))) {
    moveOn(["reports", { stimulus: stimulus.id }]);
  }
};
$("retry").onclick = () => {
  say("problem");
  advance();
};
$("show-skipped").onclick = async () => {
  try {
    await prompts.refresh(speaker, { skipped: true });
    say("problem", stimulus ? "" : gettext("You have no skipped ones left."));
  } catch (failure) {
    say("problem", failure.message);
  }
};
