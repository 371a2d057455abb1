// A guest's recovery code: getting, replacing and ending it.

import { campaign, copyOf, gettext, whileBusy } from "./page.js";
import { callAs, keep } from "./speakers.js";

/** A card about one speaker's code. `leaving` is for someone who is about to be signed out. */
export function codeCard(speaker, { leaving = false } = {}) {
  const name = speaker.campaign === campaign.slug ? speaker.name : `${speaker.name} (${speaker.campaign})`;
  const card = copyOf("code-card", { title: leaving ? name : gettext("Continue on another phone") });
  const part = (name) => card.querySelector(`[data-part=${name}]`);

  function draw(hasCode, advice, code = "") {
    part("get").textContent = hasCode ? gettext("Get a new code") : gettext("Get a recovery code");
    part("get").hidden = speaker.inAccount;
    part("end").hidden = !hasCode || leaving;
    part("warning").hidden = hasCode || !leaving;
    part("code").textContent = code;
    part("advice").textContent = advice;
  }

  function change(button, method, advice) {
    return whileBusy(part(button), part("problem"), async () => {
      const answer = await callAs(speaker, method, "recovery-code");
      keep({ id: speaker.id, campaign: speaker.campaign, has_code: Boolean(answer) });
      draw(Boolean(answer), advice, answer?.code);
    });
  }

  part("get").onclick = () =>
    change("get", "POST", gettext("Write it down and keep it secret. On the other phone, open this page and tap “I have recorded before”. Any older code has stopped working."));
  part("end").onclick = () =>
    confirm(gettext("End your code? Only this phone will open your recordings.")) &&
    change("end", "DELETE", gettext("Your code has ended, and your other phones are signed out."));
  draw(speaker.has_code, speaker.has_code && !speaker.inAccount ? gettext("You have a recovery code. If you have lost it, get a new one.") : "");
  return card;
}
