// Consent, then the profile. Nothing is sent or kept until both are given.

import { call } from "./api.js";
import { fitChoices } from "./choices.js";
import { noteInterface, speakIn } from "./language.js";
import { recall, remember } from "./memory.js";
import { $, campaign, copyOf, emit, gettext, randomUuid, say, show, whileBusy } from "./page.js";
import { account, callAs, catchUp, choose, everyone, guestToken, inTurn, keep } from "./speakers.js";

const form = $("profile-form");
const NOT_ELIGIBLE = $("turned-away-why").textContent;
let key, renewing, isFirstOnPhone;

// The invite stays in the address, so it survives "open in browser", and here for the home screen.
const linked = new URLSearchParams(location.search).get("invite");
if (linked) remember(`${campaign.slug}:invite`, linked);

/** Starts a newcomer at the first screen, which asks their language if there are several. */
export function welcome({ hasChosen = false } = {}) {
  key = randomUuid(); // The same for every retry, so a lost answer cannot make two speakers.
  form.reset();
  form.invite.value = recall(`${campaign.slug}:invite`, "");
  renewing = undefined;
  say("profile-problem");
  say("consent-news");
  say("turned-away-why", NOT_ELIGIBLE);
  drawAccountQuestion();
  isFirstOnPhone = !everyone().length;
  const asks = $("spoken-language");
  $("back-from-welcome").hidden = isFirstOnPhone && !asks;
  if (!asks) return show("welcome", { first: isFirstOnPhone });
  $("back-from-languages").hidden = isFirstOnPhone;
  show("spoken-language", { first: isFirstOnPhone });
  if (hasChosen) show("welcome");
}

export async function chooseLanguage(code) {
  if ((await speakIn(code)) === "here") show("welcome");
}

/** Whether a newcomer was welcomed before this phone's speakers were known. */
export const missedSpeakers = () =>
  ["spoken-language", "welcome"].includes(document.body.dataset.screen) && isFirstOnPhone && everyone().length;

/** Whoever joins may not own the account that is signed in. If it has a speaker here, they do not. */
export function drawAccountQuestion() {
  const mayBeTheirs = account() && !everyone().some(({ inAccount }) => inAccount);
  const label = mayBeTheirs ? gettext("Is %(name)s your account?", account()) : "";
  if (label === (form.querySelector("[data-part=label]")?.textContent ?? "")) return;
  $("account-question").replaceChildren(...(label ? [copyOf("whose-account", { label })] : []));
}

export function askAgain(speaker) {
  renewing = speaker;
  say("consent-news", gettext("The consent text has changed. Please read it again."));
  show("consent", { first: true });
}

async function renew(speaker) {
  await callAs(speaker, "POST", "consents", { json: { version: campaign.consent.version } }).catch((failure) => {
    if (failure.code === "consent_changed") location.reload();
    throw failure;
  });
  keep({ id: speaker.id, consent_version: campaign.consent.version });
  emit("home");
}

/** Someone who joined with no team, and then opens an invite link, joins that team. */
export async function useInvite(speaker) {
  if (!linked || speaker.team || everyone().length > 1) return;
  const answer = await callAs(speaker, "PUT", "team", { json: { invite: linked } }).catch(() => {});
  if (answer) keep({ id: speaker.id, team: answer.team });
}

const answerFields = () => [...$("questions").querySelectorAll("[name]")];

function profile() {
  const fields = new FormData(form);
  const answers = answerFields().map(({ name, value }) => [name.slice("answer-".length), value]);
  return {
    name: fields.get("name").trim(),
    birth_year: Number(fields.get("birth_year")),
    birth_month: Number(fields.get("birth_month")),
    gender: fields.get("gender"),
    answers: Object.fromEntries(answers),
    language: campaign.language,
    consent_version: campaign.consent.version,
    invite: fields.get("invite").trim(),
    key,
  };
}

async function join() {
  await catchUp(); // Or the cookie of someone who has left could own this speaker.
  if (!form.reportValidity()) return; // That may have added the question about the account.
  const json = profile();
  const inAccount = form.own_account?.value === "yes";
  await inTurn(async () => {
    const asGuest = { token: guestToken(), credentials: "omit" };
    const joined = await call("POST", `campaigns/${campaign.slug}/speakers`, { json, ...(inAccount ? {} : asGuest) });
    keep({ ...joined, inAccount, name: json.name, language: json.language, consent_version: json.consent_version });
    noteInterface(joined);
    choose(joined.id);
  });
  catchUp().catch(() => {}); // Gives a new guest their cookie.
  navigator.storage?.persist?.();
  form.reset();
  emit("home");
}

/** If the campaign now asks other questions, puts them in the form, with the answers that fit. */
async function renewQuestions() {
  const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
  const { questions } = JSON.parse(page.getElementById("campaign").textContent);
  if (questions === campaign.questions) return false;
  const answers = new FormData(form);
  campaign.questions = questions;
  $("questions").replaceWith(page.getElementById("questions"));
  for (const field of answerFields()) {
    field.value = answers.get(field.name) ?? "";
    fitChoices();
  }
  return true;
}

async function explain(failure) {
  if (["consent_changed", "unknown_language"].includes(failure.code)) location.reload();
  if (failure.code === "invalid" && (await renewQuestions().catch(() => false))) {
    throw new Error(gettext("The questions have changed. Check your answers, then continue."));
  }
  if (!["under_age", "full"].includes(failure.code)) throw failure;
  welcome();
  say("turned-away-why", failure.message);
  show("turned-away");
}

$("agree").onclick = () => (renewing ? whileBusy($("agree"), $("consent-news"), () => renew(renewing)) : show("profile"));
$("decline").onclick = () => (renewing ? emit("open", "people") : welcome());
form.onsubmit = (event) => {
  event.preventDefault();
  whileBusy($("join"), $("profile-problem"), () => join().catch(explain));
};
