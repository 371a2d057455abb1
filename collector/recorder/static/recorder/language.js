// Changes the language of the page, with or without a connection. A page is in one language, and
// holds the consent and instructions for speakers of one, which its address names as `speak`.

import { $, campaign, gettext, say } from "./page.js";
import { keys, recall, remember } from "./memory.js";
import { everyone } from "./speakers.js";
import { anyOnlyInMemory } from "./takestore.js";
import "./validation.js";

const PATIENCE_MS = 8000;
const CHOICE_LASTS_MS = 60000;
const MOST_KEPT_FOR_NEWCOMERS = 6;
const CHOSEN_AT = `${campaign.slug}:language-chosen`;
const shown = document.documentElement.lang;
const [first] = campaign.languages;
const hasSeveral = campaign.languages.length > 1;
const asked = new URLSearchParams(location.search).get("speak") ?? first.code;
const offered = [...new Set([...document.querySelectorAll("[data-language]")].map(({ dataset }) => dataset.language))];
const speakInOwn = $("speak-in").textContent;
let address = location.href;
let isLeaving = false;
let taps = 0; // On a slow connection, the last tap must win over one that is still waiting.

const cookie = () => document.cookie.match(/(?:^|; )django_language=([\w-]+)/)?.[1] ?? "";
const askedIn = cookie();
const described = (code) => campaign.languages.find((each) => each.code === code);
const interfaceFor = (code) => described(code)?.interface ?? shown;
const keyOf = (language, code) => `${location.pathname}?language=${language}${code === first.code ? "" : `&speak=${code}`}`;
const languageOf = (speaker) => speaker.language ?? first.code;

export const noteInterface = (speaker, language = shown) => remember(`${speaker.id}:interface`, language);
export const isFor = (speaker) => !hasSeveral || languageOf(speaker) === campaign.language;

/** Whether this page was loaded for a newcomer who has just chosen their language. True once. */
export function wasChosen() {
  const chosenAt = recall(CHOSEN_AT, 0);
  if (chosenAt) remember(CHOSEN_AT, null);
  return Math.abs(Date.now() - chosenAt) < CHOICE_LASTS_MS && asked === campaign.language;
}

export async function changeLanguage(language, speaker) {
  const tap = ++taps;
  if (!(await canLoad(language, campaign.language)) || tap !== taps) return;
  if (speaker) noteInterface(speaker, language);
  else if (hasSeveral && document.body.dataset.screen === "welcome") remember(CHOSEN_AT, Date.now());
  await load(language, campaign.language);
}

/** Turns to a newcomer's language. Gives "here" if this page is in it. */
export async function speakIn(code) {
  const [tap, language] = [++taps, interfaceFor(code)];
  if (code === campaign.language && language === shown && !isLeaving) return "here";
  const isReady = await canLoad(language, code);
  if (tap !== taps) return;
  if (!isReady) return code === campaign.language && "here";
  remember(CHOSEN_AT, Date.now());
  await load(language, code);
}

/** Loads the page in a speaker's language, if it is not and can be. Gives whether it is loading. */
export async function turnTo(speaker, isStillSpeaking) {
  if (!hasSeveral) return false;
  const code = languageOf(speaker);
  const preferred = recall(`${speaker.id}:interface`);
  const language = offered.includes(preferred) ? preferred : interfaceFor(code);
  document.body.toggleAttribute("data-other-language", !isFor(speaker));
  say("speak-in", isFor(speaker) ? speakInOwn : gettext("Speak in %(language)s", { language: described(code)?.own_name ?? code }));
  if (isFor(speaker) && language === shown) return false;
  // This page is what came of asking, so asking again would never end.
  if (code === asked && (language === askedIn || !navigator.cookieEnabled)) return false;
  if (!(await canLoad(language, code)) || !isStillSpeaking()) return false;
  await load(language, code);
  return true;
}

/** The pages to keep for when there is no signal: those of this phone's speakers come first. */
export function pagesToKeep(speakers) {
  const spoken = hasSeveral ? speakers.map(languageOf) : [];
  const theirs = [...spoken, first.code].flatMap((code) => offered.map((language) => keyOf(language, code)));
  const newcomers = campaign.languages.slice(1, MOST_KEPT_FOR_NEWCOMERS).map(({ code }) => keyOf(interfaceFor(code), code));
  return [...new Set([...theirs, ...newcomers])];
}

async function canLoad(language, code) {
  tell("");
  if (!(await isKept(keyOf(language, code))) && !(await serverAnswers())) {
    return tell(gettext("Cannot reach the server. Check your connection and try again."));
  }
  // Loading the page again would lose them.
  if (anyOnlyInMemory()) return tell(gettext("Wait until your recordings are sent, then try again."));
  return true;
}

async function load(language, code) {
  isLeaving = true;
  document.cookie = `django_language=${language}; path=/; max-age=31536000; samesite=lax`;
  await noteChoice();
  const wanted = new URL(address);
  if (code === first.code) wanted.searchParams.delete("speak");
  else wanted.searchParams.set("speak", code);
  address = wanted.href;
  keepAddress();
  location.reload();
}

// The entries behind this one still name the language that they were made in.
const keepAddress = () => location.href === address || history.replaceState(history.state, "", address);
addEventListener("popstate", keepAddress);

function tell(problem) {
  for (const note of document.querySelectorAll("[data-language-problem]")) note.textContent = problem;
}

async function isKept(key) {
  if (!navigator.serviceWorker?.controller) return false;
  return Boolean(await caches.match(key).catch(() => {}));
}

function serverAnswers() {
  const answer = fetch(location.pathname, { method: "HEAD" }).then(({ ok }) => ok, () => false);
  return Promise.race([answer, new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, false))]);
}

/** Copies the cookie to where the service worker, which can read no cookie, looks for it. */
async function noteChoice() {
  try {
    await (await caches.open("batao-language")).put("/language", new Response(cookie()));
  } catch {
    // With no cache there is no kept page either.
  }
}

/** The phone holds each speaker's coming questions, in whichever language it fetched them. */
function rewordHeldQuestions() {
  const reworded = (held) => ({ ...held, text: campaign.starter_questions[held.id] ?? held.text });
  const others = everyone().filter((speaker) => !isFor(speaker)).map(({ id }) => `${id}:prompts`);
  for (const key of keys(":prompts").filter((key) => !others.includes(key))) {
    remember(key, recall(key, []).map(reworded));
  }
}

rewordHeldQuestions();
noteChoice();
