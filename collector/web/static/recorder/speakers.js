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
    localStorage.setItem(PREFIX + key, JSON.stringify(value));
    unsaved.delete(key);
  } catch {
    unsaved.set(key, value);
  }
}

addEventListener("storage", (event) => emit("changed-elsewhere", event.key?.slice(PREFIX.length)));

export const everyone = () => recall(`${campaign.slug}:speakers`, []);
export const chosen = () => everyone().find(({ id }) => id === recall(`${campaign.slug}:chosen`));
export const choose = (id) => remember(`${campaign.slug}:chosen`, id);

export function keep(speaker) {
  const speakers = everyone();
  const known = speakers.find(({ id }) => id === speaker.id);
  if (known) Object.assign(known, speaker);
  else speakers.push(speaker);
  remember(`${campaign.slug}:speakers`, speakers);
}

/** Calls one of a speaker's endpoints. If the token has lapsed, the cookie gets another. */
export async function callAs(speaker, method, path, options) {
  const attempt = (token) => call(method, `speakers/${speaker.id}/${path}`, { ...options, token });
  try {
    return await attempt(recall(`${speaker.id}:token`, speaker.token));
  } catch (failure) {
    if (failure.status !== 401) throw failure;
    try {
      await call("GET", `speakers/${speaker.id}/progress`);
    } catch {
      throw failure; // The cookie is gone too, or is someone else's.
    }
    const { token } = await call("POST", "tokens");
    remember(`${speaker.id}:token`, token);
    return attempt(token);
  }
}

/** Learns of speakers that the cookie knows and this phone has forgotten, or never had. */
export async function catchUp() {
  const listed = await call("GET", `campaigns/${campaign.slug}/speakers`);
  const isNew = (speaker) => !everyone().some(({ id }) => id === speaker.id);
  const fresh = listed.some(isNew) ? await call("POST", "tokens") : {};
  for (const speaker of listed) keep(isNew(speaker) ? { ...speaker, ...fresh } : speaker);
}
