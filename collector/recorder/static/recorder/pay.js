// Says what the speaker is owed and has been paid, and opens their own page of pay.

import { $, gettext, say } from "./page.js";
import { callAs, chosen } from "./speakers.js";

export async function open() {
  try {
    location.assign(new URL((await callAs(chosen(), "GET", "pay")).link).pathname);
  } catch (failure) {
    for (const id of ["takes-problem", "qualified-problem"]) say(id, failure.message);
  }
}

/** Fills in the sums, for someone who has finished or can record no more. */
export async function showSums(speaker) {
  const pay = await callAs(speaker, "GET", "pay").catch(() => {});
  if (!pay || speaker.id !== chosen()?.id) return;
  const needsDetails = Number(pay.owed) > 0 && !pay.has_details;
  for (const id of ["owed", "qualified-owed"]) say(id, pay.summary);
  for (const id of ["studio-pay", "qualified-pay"]) say(id, needsDetails ? gettext("Give payment details") : gettext("My pay"));
  $("studio-pay-card").hidden = !pay.summary;
  // The promise of pay would read as one more payment to come.
  if (pay.summary && !Number(pay.owed)) say("qualified-next");
}

/** Fills in what someone who has just erased everything needs, to get pay that is still owed. */
export function showOwedAfterWithdrawal({ pay_link }) {
  $("withdrawn-pay").hidden = !pay_link;
  if (pay_link) $("withdrawn-link").href = new URL(pay_link).pathname;
}
