// Consent, then the profile. Nothing is sent or kept until both are given.

import { call } from "./api.js";
import { randomUuid } from "./capture.js";
import { $, campaign, emit, gettext, say, show } from "./page.js";
import { callAs, choose, everyone, finishSignOut, keep, recall, remember, tokenOf } from "./speakers.js";

const form = $("profile-form");
let key, renewing;

// The invite stays in the address, so it survives "open in browser", and here for the home screen.
const linked = new URLSearchParams(location.search).get("invite");
if (linked) remember(`${campaign.slug}:invite`, linked);

export function welcome() {
  key = randomUuid(); // The same for every retry, so a lost answer cannot make two speakers.
  form.reset();
  form.invite.value = recall(`${campaign.slug}:invite`, "");
  renewing = undefined;
  say("profile-problem");
  say("consent-news");
  $("back-from-welcome").hidden = !everyone().length;
  show("welcome");
}

export function askAgain(speaker) {
  renewing = speaker;
  say("consent-news", gettext("The consent text has changed. Please read it again."));
  show("consent");
}

async function renew(speaker) {
  try {
    await callAs(speaker, "POST", "consents", { json: { version: campaign.consent.version } });
    keep({ id: speaker.id, consent_version: campaign.consent.version });
    emit("home");
  } catch (failure) {
    if (failure.code === "consent_changed") location.reload();
    say("consent-news", failure.message);
  }
}

/** Someone who joined with no team, and then opens an invite link, joins that team. */
export async function useInvite(speaker) {
  if (!linked || speaker.team || everyone().length > 1) return;
  const answer = await callAs(speaker, "PUT", "team", { json: { invite: linked } }).catch(() => {});
  if (answer) keep({ id: speaker.id, team: answer.team });
}

function profile() {
  const fields = new FormData(form);
  const answers = campaign.questions.map(({ key }) => [key, fields.get(`answer-${key}`)]);
  return {
    name: fields.get("name").trim(),
    birth_year: Number(fields.get("birth_year")),
    birth_month: Number(fields.get("birth_month")),
    gender: fields.get("gender"),
    answers: Object.fromEntries(answers),
    consent_version: campaign.consent.version,
    invite: fields.get("invite").trim(),
    key,
  };
}

async function join() {
  const json = profile();
  await finishSignOut(); // Or the last person's cookie would own this speaker.
  const send = (token) => call("POST", `campaigns/${campaign.slug}/speakers`, { json, token });
  // Everyone on a shared phone belongs to one user: the cookie's, else the first speaker's.
  const [first] = everyone();
  const token = first && !document.body.dataset.user && tokenOf(first);
  const joined = await send(token).catch((failure) => {
    if (failure.status !== 401) throw failure;
    return send();
  });
  const inAccount = document.body.dataset.user === "account";
  keep({ ...joined, inAccount, name: json.name, consent_version: json.consent_version });
  choose(joined.id);
  call("POST", "session", { token: joined.token }).catch(() => {});
  navigator.storage?.persist?.();
}

$("agree").onclick = () => (renewing ? renew(renewing) : show("profile"));
$("decline").onclick = () => (renewing ? emit("open", "people") : welcome());
form.onsubmit = async (event) => {
  event.preventDefault();
  $("join").disabled = true;
  try {
    await join();
    form.reset();
    emit("home");
  } catch (failure) {
    if (failure.code === "consent_changed") location.reload();
    say("profile-problem", failure.message);
    if (["under_age", "full"].includes(failure.code)) {
      form.reset();
      say("turned-away-why", failure.message);
      show("turned-away");
    }
  }
  $("join").disabled = false;
};
