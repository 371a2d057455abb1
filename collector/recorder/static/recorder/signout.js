// Signing out, of one speaker or of everyone: send what waits, then leave nothing for the next
// person to hear.

import { call } from "./api.js";
import { codeCard } from "./codes.js";
import { sendNow } from "./outbox.js";
import { $, emit, gettext, on, say, show, whileBusy } from "./page.js";
import { callAs, catchUp, chooseNobody, chosen, forget, forgetEveryone, idsOf, inTurn, onPhone } from "./speakers.js";
import * as store from "./takestore.js";

let asking = 0;

/** Asks before signing out `speaker`, or else everyone. An account's speakers leave together. */
export async function open(speaker) {
  const mine = ++asking;
  const leaving = onPhone().filter(({ id, inAccount }) => !speaker || id === speaker.id || (inAccount && speaker.inAccount));
  const ids = leaving.flatMap(idsOf);
  const theirTakes = async () => (await store.all()).filter((take) => !speaker || ids.includes(take.speaker.id));

  $("leave").hidden = true;
  say("leaving-problem");
  say("leaving-title", speaker ? gettext("Sign out only %(name)s", speaker) : gettext("Sign out of this phone"));
  say("leaving-news", gettext("Sending your recordings first…"));
  show("leaving");
  $("leaving-codes").replaceChildren(...leaving.filter(({ inAccount }) => !inAccount).map((one) => codeCard(one, { leaving: true })));
  await sendNow();
  const number = (await theirTakes()).filter(({ state }) => state !== "withdrawn").length;
  if (mine !== asking) return;
  const unsent = gettext("Recordings on this phone that are not sent: %(number)s. If you sign out now, they are lost.", { number });
  say("leaving-news", number ? unsent : "");
  say("leave", number ? gettext("Delete them and sign out") : gettext("Sign out"));
  $("leave").hidden = false;
  $("leave").onclick = () => whileBusy($("leave"), $("leaving-problem"), () => (speaker ? signOutOne(speaker, ids) : signOutAll()));
}

async function signOutOne(speaker, ids) {
  if (speaker.inAccount) await inTurn(() => call("DELETE", "session"));
  else await callAs(speaker, "DELETE", "session");
  await inTurn(() => forget(ids, { takesToo: true }));
  chooseNobody();
  await catchUp().catch(() => {});
  emit("home");
}

async function signOutAll() {
  for (const take of await store.all()) await store.remove(take);
  emit("outbox");
  const told = forgetEveryone();
  emit("home");
  await told;
}

$("sign-out-one").onclick = () => open(chosen());

on("screen", () => {
  if (!$("leaving").hidden) return;
  asking++;
  for (const id of ["leaving-codes", "leaving-title"]) $(id).replaceChildren();
});
