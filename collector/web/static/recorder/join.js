// Consent, then the profile. Nothing is sent or kept until both are given.

import { call } from "./api.js";
import { randomUuid } from "./capture.js";
import { $, campaign, emit, say, show } from "./page.js";
import { choose, everyone, keep, recall } from "./speakers.js";

const form = $("profile-form");
let key;

export function welcome() {
  key = randomUuid(); // The same for every retry, so a lost answer cannot make two speakers.
  form.reset();
  say("profile-problem");
  show("welcome");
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
    key,
  };
}

async function join() {
  const json = profile();
  const send = (token) => call("POST", `campaigns/${campaign.slug}/speakers`, { json, token });
  // Everyone on a shared phone belongs to one user: the cookie's, else the first speaker's.
  const [first] = everyone();
  const token = first && !document.body.dataset.user && recall(`${first.id}:token`, first.token);
  const joined = await send(token).catch((failure) => {
    if (failure.status !== 401) throw failure;
    return send();
  });
  keep({ ...joined, name: json.name, consent_version: json.consent_version });
  choose(joined.id);
  call("POST", "session", { token: joined.token }).catch(() => {});
  navigator.storage?.persist?.();
}

$("agree").onclick = () => show("profile");
$("back-to-welcome").onclick = () => show("welcome");
form.onsubmit = async (event) => {
  event.preventDefault();
  $("join").disabled = true;
  try {
    await join();
    form.reset();
    emit("speaker-chosen");
  } catch (failure) {
    if (failure.code === "consent_changed") location.reload();
    say("profile-problem", failure.message);
  }
  $("join").disabled = false;
};
