// Shared phones: who is speaking, their team, and the way to another phone.

import { call } from "./api.js";
import { welcome } from "./join.js";
import { $, clock, copyOf, emit, gettext, say, show } from "./page.js";
import { callAs, catchUp, choose, chosen, everyone, keep, tokenOf } from "./speakers.js";
import { progressOf } from "./progress.js";

export function open() {
  $("people-list").replaceChildren(...everyone().map(person));
  for (const id of ["team-problem", "recovery-code", "recovery-advice"]) if ($(id)) say(id);
  drawTeam();
  show("people");
}

function person(speaker) {
  const { credited_s, required_s } = progressOf(speaker);
  const button = copyOf("person", { name: speaker.name, credit: `${clock(credited_s)} / ${clock(required_s)}` });
  if (speaker.id === chosen().id) {
    button.classList.add("primary");
    button.setAttribute("aria-current", "true");
  }
  button.onclick = () => {
    choose(speaker.id);
    emit("home");
  };
  return button;
}

function drawTeam() {
  const { team } = chosen();
  say("team-name", team ? gettext("Your team: %(team)s", { team }) : "");
  $("team-fields").hidden = Boolean(team);
}

function onSubmit(form, problem, act) {
  $(form).onsubmit = (event) => {
    event.preventDefault();
    say(problem);
    act().then(() => $(form).reset(), (failure) => say(problem, failure.message));
  };
}

$("someone-else").onclick = welcome;

onSubmit("team-form", "team-problem", async () => {
  const speaker = chosen();
  const { team } = await callAs(speaker, "PUT", "team", { json: { invite: $("team-code").value } });
  keep({ id: speaker.id, team });
  drawTeam();
});

onSubmit("recover-form", "recover-problem", async () => {
  const { token } = await call("POST", "recover", { json: { code: $("recover-code").value } });
  const [found] = await catchUp(token);
  if (!found) throw new Error(gettext("That code is for another campaign."));
  choose(found.id);
  call("POST", "session", { token }).catch(() => {});
  emit("home");
});

$("get-code")?.addEventListener("click", async () => {
  try {
    const { code } = await call("POST", "recovery-code", { token: tokenOf(chosen()) });
    say("recovery-code", code);
    say("recovery-advice", gettext("Write it down and keep it secret. On the other phone, open this page and tap “I have recorded before”. Any older code has stopped working."));
  } catch (failure) {
    say("recovery-advice", failure.message);
  }
});
