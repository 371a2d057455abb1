// Changes the language of the page, with or without a connection.

import { campaign, gettext } from "./page.js";
import { keys, recall, remember } from "./memory.js";
import { anyOnlyInMemory } from "./takestore.js";
import "./validation.js";

const PATIENCE_MS = 8000;

export async function changeLanguage(language) {
  const canLoad = (await isKept(language)) || (await serverAnswers());
  if (!canLoad) return tell(gettext("Cannot reach the server. Check your connection and try again."));
  // Loading the page again would lose them.
  if (anyOnlyInMemory()) return tell(gettext("Wait until your recordings are sent, then try again."));
  document.cookie = `django_language=${language}; path=/; max-age=31536000; samesite=lax`;
  await noteChoice();
  location.reload();
}

function tell(problem) {
  for (const note of document.querySelectorAll("[data-language-problem]")) note.textContent = problem;
}

async function isKept(language) {
  if (!navigator.serviceWorker?.controller) return false;
  return Boolean(await caches.match(`${location.pathname}?language=${language}`).catch(() => {}));
}

function serverAnswers() {
  const answer = fetch(location.pathname, { method: "HEAD" }).then(({ ok }) => ok, () => false);
  return Promise.race([answer, new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, false))]);
}

/** Copies the cookie to where the service worker, which can read no cookie, looks for it. */
async function noteChoice() {
  const language = document.cookie.match(/(?:^|; )django_language=([\w-]+)/)?.[1] ?? "";
  try {
    await (await caches.open("batao-language")).put("/language", new Response(language));
  } catch {
    // With no cache there is no kept page either.
  }
}

/** The phone holds each speaker's coming questions, in whichever language it fetched them. */
function rewordHeldQuestions() {
  const reworded = (held) => ({ ...held, text: campaign.starter_questions[held.id] ?? held.text });
  for (const key of keys(":prompts")) {
    remember(key, recall(key, []).map(reworded));
  }
}

rewordHeldQuestions();
noteChoice();
