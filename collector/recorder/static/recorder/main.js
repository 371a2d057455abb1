// Decides which screen a visitor sees.

import { goBack, onReturn } from "./history.js";
import { askAgain, chooseLanguage, drawAccountQuestion, missedSpeakers, useInvite, welcome } from "./join.js";
import { changeLanguage, isFor, pagesToKeep, turnTo, wasChosen } from "./language.js";
import { recall, remember } from "./memory.js";
import { obstacle } from "./microphone.js";
import { sendNow } from "./outbox.js";
import { $, campaign, clock, emit, gettext, on, say, show, sleep } from "./page.js";
import * as people from "./people.js";
import { catchUp, chosen, comeBack, everyone, isChecked, stepAway } from "./speakers.js";
import { follow, progressOf } from "./progress.js";

const CHECK_PATIENCE_MS = 3000;
// The screens that are drawn afresh on each visit, by the module that draws them.
const DRAWN_BY = { people: "people", takes: "takes", pay: "pay", "my-data": "mydata" };

// A newcomer does not need these, so they load once someone has joined.
const later = (name) => import(`./${name}.js`);

let onScreen; // The id of the speaker whom the screens are drawn for.
let studio;

/** Starts to fetch the recording screen's modules side by side, ahead of the need. */
function loadStudio() {
  for (const name of ["capture", "prompts", "pictures", "stimulus"]) later(name).catch(() => {});
  return later("studio").then((loaded) => (studio = loaded));
}

// A browser remembers that a module failed to load, until the page is loaded again.
function cannotLoad() {
  $("cannot-start").hidden = false;
  addEventListener("online", () => location.reload());
}

async function route() {
  const speaker = chosen();
  if (speaker?.id !== onScreen) {
    onScreen = speaker?.id;
    emit("speaker", speaker);
    if (speaker) useInvite(speaker);
  }
  if (everyone().length) for (const name of ["takes", "signout"]) later(name).catch(() => {});
  const hasChosen = wasChosen();
  if (!speaker) return everyone().length && !hasChosen ? people.open() : welcome({ hasChosen });
  const isStillSpeaking = () => onScreen === speaker.id;
  const loading = loadStudio().catch(cannotLoad);
  if ((await turnTo(speaker, isStillSpeaking)) || !isStillSpeaking()) return;
  follow(speaker);
  keepPages();
  if (isFor(speaker) && speaker.consent_version < campaign.consent.since) return askAgain(speaker);
  if (!recall("microphone-checked")) {
    const { soundcheck } = await later("soundcheck");
    return isStillSpeaking() && soundcheck();
  }
  if (!(await loading) || !isStillSpeaking()) return;
  await studio.enter(speaker);
  celebrate();
}

/** Starts again if this tab's speaker is no longer certain, or its list of people is out of date. */
function rerouteIfChanged() {
  const { screen } = document.body.dataset;
  const lostSpeaker = chosen()?.id !== onScreen;
  const wasCorrected = screen === "studio" && chosen() && !isFor(chosen()) && studio.isIdle();
  if (screen && (lostSpeaker || wasCorrected || missedSpeakers() || (screen === "people" && !onScreen))) route();
  else if (screen === "people") people.draw();
  drawAccountQuestion();
}

function celebrate() {
  const speaker = chosen();
  if (!speaker || $("studio").hidden || !studio.isIdle() || recall(`${speaker.id}:celebrated`)) return;
  const progress = progressOf(speaker);
  if (!progress.qualified) return;
  remember(`${speaker.id}:celebrated`, true);
  say("qualified-total", gettext("We have counted %(time)s of your speech.", { time: clock(progress.credited_s) }));
  say("qualified-next", progress.next_step);
  show("qualified");
}

document.addEventListener("click", ({ target }) => {
  const asked = target.closest("button")?.dataset ?? {};
  if (asked.show) show(asked.show);
  if (asked.open) emit("open", asked.open);
  if ("home" in asked) route();
  if ("back" in asked) goBack();
  if (asked.language) changeLanguage(asked.language, chosen());
  if (asked.speak) chooseLanguage(asked.speak);
});

onReturn((screen, { isFirst, isAhead }) => {
  if (isFirst) route();
  else if (DRAWN_BY[screen]) emit("open", DRAWN_BY[screen]);
  else if (isAhead) return false; // Forward must not agree or confirm for anyone.
  else if (screen === "welcome") welcome({ hasChosen: true });
  else show(screen);
});

on("home", route);
on("open", async (name) => {
  const { open } = await later(name);
  if (chosen() ? chosen().id === onScreen : name === "signout") open();
  else route();
});
on("progress", celebrate);
on("consent-needed", (speaker) => {
  // Either this page is older than the consent text, or this phone's note of the speaker is.
  const ask = () => speaker.id === onScreen && isFor(speaker) && askAgain(speaker);
  fetch(`/api/v1/campaigns/${campaign.slug}`)
    .then((response) => response.json())
    .then((now) => (now.consent.version > campaign.consent.version ? location.reload() : ask()), () => {});
});
on("people", ({ erased, shutOut }) => {
  rerouteIfChanged();
  if (erased) $("erased-elsewhere").hidden = false;
  if (shutOut) $("sign-in-again").hidden = false;
});
on("screen", () => {
  if (document.body.dataset.screen === "profile") loadStudio().catch(() => {});
  if (["consent", "recover", "studio", "withdrawn"].includes(document.body.dataset.screen)) {
    $("erased-elsewhere").hidden = $("sign-in-again").hidden = true;
  }
});
on("changed-elsewhere", (key) => (!key || /:chosen$|:speakers$|^account$/.test(key)) && rerouteIfChanged());
on("storage-failed", () => {
  say("obstacle", gettext("This phone's storage is full or blocked. Keep this page open until your recordings are sent."));
});

const check = () => catchUp().catch(() => {});

document.addEventListener("visibilitychange", () => {
  if (document.hidden) return stepAway();
  comeBack();
  rerouteIfChanged();
  check();
});
addEventListener("online", check);
// Someone else may hold the phone by the time the browser brings this page back from its cache.
addEventListener("pagehide", () => {
  if (!document.hidden) stepAway();
  document.body.hidden = true;
});
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

async function start() {
  document.body.dataset.started = "";
  say("obstacle", obstacle());
  comeBack();
  const mustAsk = document.body.dataset.user && !recall("signing-out") && !(isChecked() && everyone().length);
  const checked = check();
  sendNow();
  if (mustAsk) await Promise.race([checked, sleep(CHECK_PATIENCE_MS)]);
  await route();

  // A browser refuses this under a certificate that it does not trust. All else still works.
  await navigator.serviceWorker?.register("/c/offline.js").catch(() => {});
  keepPages();
}

async function keepPages() {
  (await navigator.serviceWorker?.ready)?.active.postMessage(pagesToKeep(everyone()));
}

start();
