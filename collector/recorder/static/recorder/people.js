// Shared phones: who is speaking, their team, and coming back with a code.

import { call } from "./api.js";
import { codeCard } from "./codes.js";
import { welcome } from "./join.js";
import { $, campaign, clock, copyOf, emit, gettext, on, say, show, whileBusy } from "./page.js";
import { account, callAs, catchUp, choose, chooseNobody, chosen, everyone, guestToken, keep, onPhone } from "./speakers.js";
import { progressOf } from "./progress.js";

export function open() {
  say("team-problem");
  draw();
  show("people", { first: !chosen() });
  const speaker = chosen();
  $("own-code").replaceChildren(...(speaker && (speaker.has_code || !speaker.inAccount) ? [codeCard(speaker)] : []));
}

export function draw() {
  const speaker = chosen();
  $("people-list").replaceChildren(...everyone().map(person));
  $("own-things").hidden = !speaker;
  say("team-name", speaker?.team ? gettext("Your team: %(team)s", { team: speaker.team }) : "");
  $("team-fields").hidden = Boolean(speaker?.team);
  $("sign-in").hidden = Boolean(account());
  $("add-to-account").hidden = !account() || speaker?.inAccount;
  say("add-to-account", account() ? gettext("I am %(name)s: add my recordings", account()) : "");
  $("sign-out-one").hidden = onPhone().every(({ id, inAccount }) => id === speaker?.id || (inAccount && speaker?.inAccount));
  say("sign-out-one", speaker && gettext("Sign out only %(name)s", speaker));
  say("account-name", account() ? gettext("Signed in as %(name)s", account()) : "");
}

function person(speaker) {
  const progress = progressOf(speaker);
  const credit = progress.recordings ? `${clock(progress.credited_s)} / ${clock(progress.required_s)}` : "";
  const button = copyOf("person", { name: speaker.name || gettext("Name erased"), credit });
  if (speaker.id === chosen()?.id) {
    button.classList.add("primary");
    button.setAttribute("aria-current", "true");
  }
  button.onclick = () => {
    choose(speaker.id);
    emit("home");
  };
  return button;
}

function onSubmit(form, problem, act) {
  $(form).onsubmit = (event) => {
    event.preventDefault();
    whileBusy($(form).querySelector("button"), $(problem), () => act().then(() => $(form).reset()));
  };
}

$("someone-else").onclick = () => {
  choose(); // If they give up halfway, the phone must not go back to the last speaker.
  emit("home");
  welcome();
};

onSubmit("team-form", "team-problem", async () => {
  const speaker = chosen();
  const { team } = await callAs(speaker, "PUT", "team", { json: { invite: $("team-code").value } });
  keep({ id: speaker.id, team });
  draw();
});

onSubmit("recover-form", "recover-problem", async () => {
  await catchUp(); // So that the guest's token is a live one.
  const json = { code: $("recover-code").value, guest_token: guestToken() };
  const { token, speakers } = await call("POST", "recover", { json });
  await catchUp(speakers.map(({ id }) => ({ id, token })));
  chooseNobody();
  if (speakers.some((speaker) => speaker.campaign === campaign.slug)) emit("home");
  else location.assign(`/c/${speakers[0].campaign}/`);
});

function drawAccount() {
  for (const id of ["other-account", "recover-sign-out", "welcome-sign-out"]) $(id).hidden = !account();
  $("recover-sign-in").hidden = Boolean(account());
}

// Not in the page itself, which is kept for offline use and must be the same from any invite link.
for (const link of document.querySelectorAll("[data-comes-back]")) link.search = new URLSearchParams({ next: location.pathname + location.search });

on("people", drawAccount);
on("screen", () => {
  drawAccount();
  if (!$("people").hidden) return;
  for (const id of ["people-list", "own-code", "sign-out-one", "account-name", "add-to-account", "team-name"]) $(id).replaceChildren();
  if ($("recover").hidden) $("recover-form").reset();
});
