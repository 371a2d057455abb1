// Decides which screen a visitor sees.

import { askAgain, useInvite, welcome } from "./join.js";
import { changeLanguage } from "./language.js";
import { obstacle } from "./microphone.js";
import { sendNow } from "./outbox.js";
import { $, campaign, clock, emit, gettext, on, say, show } from "./page.js";
import { catchUp, choose, chosen, everyone, finishSignOut, forgetSignedOutAccount, recall, remember } from "./speakers.js";
import { follow, progressOf } from "./progress.js";
import { enter, isIdle } from "./studio.js";

// Not needed for the first screen, so they load behind it.
const later = (name) => import(`./${name}.js`);

async function route() {
  if (!chosen() && everyone().length) choose(everyone()[0].id);
  const speaker = chosen();
  if (!speaker) return welcome();
  follow(speaker);
  if (speaker.consent_version < campaign.consent.version) return askAgain(speaker);
  if (!recall("microphone-checked")) return (await later("soundcheck")).soundcheck();
  await enter(speaker);
  celebrate();
}

function celebrate() {
  const speaker = chosen();
  if (!speaker || $("studio").hidden || !isIdle() || recall(`${speaker.id}:celebrated`)) return;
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
  if (asked.language) changeLanguage(asked.language);
});

on("home", route);
on("open", async (name) => (await later(name)).open());
on("progress", celebrate);
on("consent-needed", (speaker) => {
  // Either this page is older than the consent text, or this phone's note of the speaker is.
  fetch(`/api/v1/campaigns/${campaign.slug}`)
    .then((response) => response.json())
    .then((now) => (now.consent.version > campaign.consent.version ? location.reload() : askAgain(speaker)), () => {});
});
on("changed-elsewhere", (key) => key === "signing-out" && recall(key) && location.reload());
on("signed-out", () => ($("sign-in-again").hidden = false));
on("sent", () => ($("sign-in-again").hidden = true));
on("storage-failed", () => {
  say("obstacle", gettext("This phone's storage is full or blocked. Keep this page open until your recordings are sent."));
});

async function start() {
  say("obstacle", obstacle());
  sendNow();
  forgetSignedOutAccount();
  const signingOut = recall("signing-out");
  if (signingOut) finishSignOut().catch(() => {});
  const before = JSON.stringify(chosen());
  const caughtUp = document.body.dataset.user && !signingOut && catchUp().catch(() => {});
  if (!everyone().length) await caughtUp;
  await route();

  await Promise.all(["soundcheck", "people", "takes", "signout"].map(later));
  await caughtUp;
  if (before && JSON.parse(before).id !== chosen()?.id && isIdle()) route();
  if (chosen()) useInvite(chosen());
  // A browser refuses this under a certificate that it does not trust. All else still works.
  await navigator.serviceWorker?.register("/c/offline.js").catch(() => {});
  (await navigator.serviceWorker?.ready)?.active.postMessage("keep this page");
}

start();
