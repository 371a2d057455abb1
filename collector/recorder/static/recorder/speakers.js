// The speakers on this phone, and what the phone remembers for each. Tabs share all of it.

import { call } from "./api.js";
import { campaign, emit } from "./page.js";

const PREFIX = "batao:";
const unsaved = new Map();

export function recall(key, otherwise) {
  if (unsaved.has(key)) return unsaved.get(key) ?? otherwise;
  try {
    return JSON.parse(localStorage.getItem(PREFIX + key)) ?? otherwise;
  } catch {
    return otherwise;
  }
}

export function remember(key, value) {
  try {
    if (value === null) localStorage.removeItem(PREFIX + key);
    else localStorage.setItem(PREFIX + key, JSON.stringify(value));
    unsaved.delete(key);
  } catch {
    unsaved.set(key, value);
  }
}

addEventListener("storage", (event) => emit("changed-elsewhere", event.key?.slice(PREFIX.length)));

export const everyone = () => recall(`${campaign.slug}:speakers`, []);
export const chosen = () => everyone().find(({ id }) => id === recall(`${campaign.slug}:chosen`));
export const choose = (id) => remember(`${campaign.slug}:chosen`, id);

export const tokenOf = (speaker) => recall(`${speaker.id}:token`, speaker.token);

export function keep(speaker) {
  const speakers = everyone();
  // Kept apart too, so that takes queued under an older token use this one.
  if (speaker.token) remember(`${speaker.id}:token`, speaker.token);
  const known = speakers.find(({ id }) => id === speaker.id);
  if (known) Object.assign(known, speaker);
  else speakers.push(speaker);
  remember(`${campaign.slug}:speakers`, speakers);
}

/** Calls one of a speaker's endpoints. If the token has lapsed, the cookie gets another. */
export async function callAs(speaker, method, path, options) {
  const attempt = (token) => call(method, `speakers/${speaker.id}/${path}`, { ...options, token });
  try {
    return await attempt(tokenOf(speaker));
  } catch (failure) {
    if (failure.status !== 401 || recall("signing-out")) throw failure;
    try {
      await call("GET", `speakers/${speaker.id}/progress`);
    } catch ({ status }) {
      if ([401, 404].includes(status)) emit("signed-out"); // No cookie either, or someone else's.
      throw failure;
    }
    const { token } = await call("POST", "tokens");
    remember(`${speaker.id}:token`, token);
    return attempt(token);
  }
}

/** Learns of the speakers that the cookie, or else this token, reaches. */
export async function catchUp(token) {
  const listed = await call("GET", `campaigns/${campaign.slug}/speakers`, { token });
  const isNew = (speaker) => !everyone().some(({ id }) => id === speaker.id);
  // Two sets of takes that turned out to be one person's go on under one name.
  const merged = listed.filter((speaker) => listed.some(({ id }) => id === speaker.merged_into));
  const current = listed.filter((speaker) => !merged.includes(speaker));
  const access = token ? { token } : current.some(isNew) ? await call("POST", "tokens") : {};
  for (const speaker of current) {
    const also = merged.filter((other) => other.merged_into === speaker.id).map(({ id }) => id);
    if (also.includes(chosen()?.id)) choose(speaker.id);
    const inAccount = !token && document.body.dataset.user === "account";
    keep({ ...speaker, also, inAccount, ...(token || isNew(speaker) ? access : {}) });
  }
  remember(`${campaign.slug}:speakers`, everyone().filter(({ id }) => !merged.some((other) => other.id === id)));
  return current;
}

/** An account that signed out on another page leaves no speaker here. Its saved takes still go. */
export function forgetSignedOutAccount() {
  if (document.body.dataset.user === "account" || !everyone().some(({ inAccount }) => inAccount)) return;
  remember(`${campaign.slug}:speakers`, everyone().filter(({ inAccount }) => !inAccount));
}

export function keys() {
  const found = [...unsaved.keys()];
  try {
    found.push(...Object.keys(localStorage).filter((key) => key.startsWith(PREFIX)).map((key) => key.slice(PREFIX.length)));
  } catch {
    // Blocked storage holds nothing.
  }
  return found;
}

/** Forgets every campaign's speakers at once. The server is told as soon as it can be. */
export async function forgetEveryone() {
  const speakers = keys().filter((key) => key.endsWith(":speakers")).flatMap((key) => recall(key, []));
  const tokens = [...new Set(speakers.map(tokenOf))];
  for (const key of keys()) remember(key, null);
  remember("signing-out", tokens);
  await finishSignOut().catch(() => {});
}

export async function finishSignOut() {
  const tokens = recall("signing-out");
  if (!tokens) return;
  for (const token of [...tokens, undefined]) await call("DELETE", "session", { token });
  delete document.body.dataset.user;
  remember("signing-out", null);
}
