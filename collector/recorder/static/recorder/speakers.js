// The speakers on this phone, as the server last confirmed them, and who is speaking in this tab.

import { call } from "./api.js";
import { keys, recall, remember } from "./memory.js";
import { campaign, emit } from "./page.js";
import * as store from "./takestore.js";

const CHOSEN = `${campaign.slug}:chosen`;
const LONGEST_AWAY_MS = 10 * 60000;

let speaking;
let queue = Promise.resolve();

// The server takes this cookie away when an account signs in or out, on whatever page.
export const isChecked = () => /(^|; )batao_checked=/.test(document.cookie);
export const account = () => (isChecked() ? recall("account") : undefined);

const remembered = () =>
  keys(":speakers").flatMap((key) => recall(key, []).map((speaker) => ({ ...speaker, campaign: key.split(":")[0] })));

/** The speakers of every campaign. */
export const onPhone = () => remembered().filter(({ inAccount }) => !inAccount || isChecked());
export const everyone = () => onPhone().filter((speaker) => speaker.campaign === campaign.slug);
/** A speaker's id, and the ids of those who are merged into them. */
export const idsOf = (speaker) => [speaker.id, ...(speaker.also ?? [])];
export const tokenOf = (speaker) => recall(`${speaker.id}:token`, speaker.token);
export const guestToken = () => onPhone().filter(({ inAccount }) => !inAccount).map(tokenOf)[0];

/** Who is speaking in this tab. Nobody is, once another tab has chosen otherwise. */
export function chosen() {
  if (speaking !== recall(CHOSEN)) speaking = undefined;
  return everyone().find(({ id }) => id === speaking);
}

export function choose(id = null) {
  speaking = id;
  remember(CHOSEN, id);
}

export function chooseNobody() {
  for (const key of keys(":chosen")) remember(key, null);
}

/** Notes who was speaking as this tab went out of sight. */
export function stepAway() {
  try {
    sessionStorage.setItem(CHOSEN, JSON.stringify({ id: chosen()?.id, at: Date.now() }));
  } catch {
    // With no note, a shared phone asks.
  }
}

/** Goes on with the last speaker if nobody else can have taken the phone meanwhile. */
export function comeBack() {
  if (!isChecked()) return chooseNobody();
  let last;
  try {
    last = JSON.parse(sessionStorage.getItem(CHOSEN));
  } catch {
    // As above.
  }
  if (onPhone().length === 1) speaking = recall(CHOSEN);
  else speaking = Math.abs(Date.now() - last?.at) < LONGEST_AWAY_MS ? last.id : undefined;
}

export function keep(speaker) {
  const key = `${speaker.campaign ?? campaign.slug}:speakers`;
  const speakers = recall(key, []);
  // Kept apart too, so that takes queued under an older token use this one.
  if (speaker.token) for (const id of idsOf(speaker)) remember(`${id}:token`, speaker.token);
  const known = speakers.find(({ id }) => id === speaker.id);
  if (known) Object.assign(known, speaker);
  else speakers.push(speaker);
  remember(key, speakers);
}

/** Takes these speakers off the phone. A take of theirs that is left keeps the token to send it. */
export async function forget(ids, { takesToo }) {
  const theirs = (await store.all()).filter((take) => ids.includes(take.speaker.id));
  if (takesToo) for (const take of theirs) await store.remove(take);
  const needed = takesToo ? [] : theirs.map((take) => `${take.speaker.id}:token`);
  for (const key of keys(":speakers")) remember(key, recall(key, []).filter(({ id }) => !ids.includes(id)));
  for (const key of keys()) {
    const isTheirs = ids.includes(key.endsWith(":chosen") ? recall(key) : key.split(":")[0]);
    if (isTheirs && !needed.includes(key)) remember(key, null);
  }
  if (theirs.length) emit("outbox");
}

/** Runs a change to who is on the phone, after any other that this tab or another has begun. */
export function inTurn(change) {
  const alone = () => navigator.locks?.request("batao-speakers", change) ?? change();
  queue = queue.catch(() => {}).then(alone);
  return queue;
}

/** Calls one of a speaker's endpoints. If it no longer knows them, finds out why. */
export async function callAs(speaker, method, path, options) {
  const attempt = (token) => call(method, `speakers/${speaker.id}/${path}`, { ...options, token });
  const token = tokenOf(speaker);
  try {
    return await attempt(token);
  } catch (failure) {
    if (![401, 404, 410].includes(failure.status)) throw failure;
    await catchUp().catch(() => {});
    const fresh = recall(`${speaker.id}:token`, token);
    if (fresh === token) throw failure;
    return attempt(fresh);
  }
}

/** Asks the server who is on this phone, and remembers only them. `found` came by a code. */
export const catchUp = (found = []) => inTurn(() => reconcile(found));

async function reconcile(found) {
  await finishSignOut();
  const known = remembered().flatMap((one) => idsOf(one).map((id) => ({ id, token: tokenOf(one), in_account: one.inAccount })));
  const waiting = new Set((await store.all()).map((take) => take.speaker.id));
  const speakers = [...known, ...found, ...[...waiting].map((id) => ({ id }))];
  const [before, wasChecked, was] = [JSON.stringify([onPhone(), account()]), isChecked(), chosen()];
  const phone = await call("POST", "phone", { json: { speakers } });
  if (recall("signing-out")) return askToSignOut(); // That answer may have brought a new cookie.

  if (phone.account?.id !== account()?.id) chooseNobody();
  remember("account", phone.account);
  const listed = phone.speakers.map(({ speaker, campaign, token, in_account }) => ({ ...speaker, campaign, token, inAccount: in_account }));
  // Two sets of takes that turned out to be one person's go on under one name.
  const mergedInto = (survivor) => listed.filter((one) => one.merged_into === survivor.id && one.token === survivor.token);
  const merged = listed.flatMap(mergedInto).map(({ id }) => id);
  const missing = known.map(({ id }) => id).filter((id) => !listed.some((one) => one.id === id));
  await forget(phone.withdrawn, { takesToo: true });
  await forget([...missing, ...merged], { takesToo: false });
  for (const one of listed) if (!merged.includes(one.id)) keep({ ...one, also: mergedInto(one).map(({ id }) => id) });

  const erased = phone.withdrawn.length > 0;
  const shutOut = wasChecked && !erased && missing.includes(was?.id);
  if (erased) chooseNobody();
  if (erased || before !== JSON.stringify([onPhone(), account()])) emit("people", { erased, shutOut });
}

/** Forgets every campaign's speakers at once. The server is told as soon as it can be. */
export async function forgetEveryone() {
  const tokens = new Set([...keys(":token").map((key) => recall(key)), ...remembered().map(tokenOf), ...recall("signing-out", [])]);
  for (const key of keys()) remember(key, null);
  remember("signing-out", [...tokens]);
  askToSignOut();
  emit("people", {});
  await inTurn(finishSignOut).catch(() => {});
}

function askToSignOut() {
  document.cookie = "batao_sign_out=asked; path=/; max-age=31536000; samesite=lax";
}

async function finishSignOut() {
  const tokens = recall("signing-out");
  if (!tokens) return;
  // Any page may have ended the cookie's session already, and a new one is someone else's.
  if (!document.cookie.includes("batao_sign_out=done")) await call("DELETE", "phone");
  for (const token of tokens) await call("DELETE", "phone", { token, credentials: "omit" });
  remember("signing-out", null);
}
