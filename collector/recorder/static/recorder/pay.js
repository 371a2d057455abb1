// The speaker's pay: what is owed and paid, and where it goes. None of it is stored on the phone,
// and it is in the page only while its screen shows.

import { call } from "./api.js";
import { $, clock, copyOf, gettext, on, say, show, whileBusy } from "./page.js";
import { callAs, chosen } from "./speakers.js";

const KEYBOARDS = { upi: "email", mobile: "tel", bank: "text" };

// Whose pay is showing: {screen, into, ask, speaker}. After a withdrawal there is no speaker.
let view;

export function open() {
  show("pay");
  followScreen(); // The screen may have been showing already, for someone else.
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

/** Shows what is still owed to someone who has just erased everything. Their link stays in memory. */
export function showOwedAfterWithdrawal({ pay_link }) {
  clear();
  $("withdrawn-ask").hidden = pay_link !== undefined; // The answer was lost, so we cannot tell.
  if (!pay_link) return;
  const token = new URL(pay_link).pathname.split("/")[2];
  const ask = (method, path, options) => call(method, `pay-link${path}`, { ...options, token });
  load({ screen: "withdrawn", into: $("withdrawn-pay"), ask });
}

function clear() {
  view = undefined;
  for (const id of ["pay-statement", "withdrawn-pay"]) $(id).textContent = "";
  $("withdrawn-pay").hidden = true;
}

const isShowing = (one) => one === view && (!one.speaker || one.speaker.id === chosen()?.id);

function followScreen() {
  const [screen, speaker] = [document.body.dataset.screen, chosen()];
  if (view?.screen === screen && isShowing(view)) return;
  clear();
  if (screen !== "pay" || !speaker) return;
  const ask = (method, path, options) => callAs(speaker, method, `pay${path}`, options);
  load({ screen, into: $("pay-statement"), ask, speaker });
}

function put(into, element) {
  into.textContent = "";
  into.append(element);
  into.hidden = false;
}

async function load(mine, saved) {
  view = mine;
  if (!mine.into.firstChild) put(mine.into, copyOf("pay-loading", {}));
  let pay;
  try {
    pay = await mine.ask("GET", "");
  } catch (failure) {
    if (!isShowing(mine)) return;
    put(mine.into, copyOf("pay-failure", { problem: failure.message }));
    mine.into.querySelector("button").onclick = () => load(mine, saved);
    return;
  }
  if (!isShowing(mine)) return;
  put(mine.into, sheet(pay, saved));
  prepareForm(pay);
  onSubmit(mine, $("pay-form"), (form) => mine.ask("PUT", "/details", { json: Object.fromEntries(new FormData(form)) }));
  if (pay.can_give_up) onSubmit(mine, $("pay-give-up"), () => mine.ask("DELETE", "/claim").then(() => {}));
  if (saved) $("pay-details").focus();
}

/** Removes each [data-if] whose condition does not hold. */
function pruned(element, conditions) {
  for (const part of element.querySelectorAll("[data-if]")) if (!conditions[part.dataset.if]) part.remove();
  return element;
}

function sheet(pay, saved) {
  const money = (sum) => pay.currency_sign + Number(sum).toLocaleString("en-US", { minimumFractionDigits: sum.endsWith(".00") ? 0 : 2 });
  const copy = copyOf("pay-sheet", {
    reference: pay.claim_reference,
    earned: money(pay.earned),
    adjustment: money(pay.adjustment),
    overpaid: money(pay.adjustment),
    paid: money(pay.paid),
    "in-flight": money(pay.in_flight),
    owed: money(pay.owed),
    ...detailTexts(pay.details, ""),
    ...detailTexts(pay.change, "new-"),
    required: clock(pay.required_ms / 1000),
    rates: pay.rates,
    speech: clock(pay.statement.reduce((sum, line) => sum + line.shown_ms, 0) / 1000),
    total: money(pay.earned),
  });
  const lists = {
    waiting: pay.waiting.map((text) => copyOf("pay-note", { text })),
    payments: pay.payments.map((payment) => paymentRow(payment, money)),
    lines: pay.statement.map((line) => lineRow(line, money)),
  };
  pruned(copy, {
    reference: pay.claim_reference && Number(pay.owed) + Number(pay.in_flight),
    adjustment: Number(pay.adjustment),
    "in-flight": Number(pay.in_flight),
    waiting: lists.waiting.length,
    payments: lists.payments.length,
    lines: lists.lines.length,
    saved: saved && !saved.proposed,
    details: pay.details,
    failed: pay.details?.failed,
    working: pay.has_details,
    change: pay.change,
    "name-may-fail": pay.name_may_fail,
    rupees: pay.currency === "INR",
    "other-currency": pay.currency !== "INR",
    "can-give-up": pay.can_give_up,
  });
  for (const list of copy.querySelectorAll("[data-list]")) list.append(...lists[list.dataset.list]);
  return copy;
}

function detailTexts(details, prefix) {
  if (!details) return {};
  return {
    [`${prefix}method`]: $("pay-sheet").content.querySelector(`[value=${details.method}]`).parentNode.textContent,
    [`${prefix}masked`]: details.masked,
    [`${prefix}holder`]: [details.holder, details.provider].filter(Boolean).map((text) => `· ${text}`).join(" "),
  };
}

function paymentRow({ approved_at, reference, details, amount, state }, money) {
  const date = new Date(approved_at).toLocaleDateString(document.documentElement.lang, { day: "numeric", month: "short", year: "numeric", numberingSystem: "latn" });
  return pruned(copyOf("pay-payment", { date, reference, masked: details.masked, amount: money(amount) }), { [state]: true });
}

function lineRow({ label, note, credited_ms, shown_ms, amount }, money) {
  return copyOf("pay-line", { label, note, speech: credited_ms ? clock(shown_ms / 1000) : "–", amount: Number(amount) ? money(amount) : "–" });
}

function prepareForm(pay) {
  const form = $("pay-form");
  const { method, holder, number } = form.elements;
  method.value = pay.details?.method ?? (pay.currency === "INR" ? "upi" : "mobile");
  if (pay.currency === "INR") holder.lang = "en";
  const fitToMethod = () => {
    for (const part of form.querySelectorAll("[data-method]")) part.hidden = !part.dataset.method.includes(method.value);
    number.inputMode = KEYBOARDS[method.value];
  };
  form.onchange = fitToMethod;
  fitToMethod();

  const setOpen = (isOpen) => ([form.hidden, $("pay-change").hidden] = [!isOpen, isOpen]);
  setOpen(!pay.has_details || pay.name_may_fail);
  $("pay-change").onclick = () => {
    setOpen(true);
    $("pay-saved")?.remove();
    form.querySelector(":checked").focus();
  };
}

function onSubmit(mine, form, send) {
  const [button, problem] = ["button", "[role=alert]"].map((selector) => form.querySelector(selector));
  form.onsubmit = (event) => {
    event.preventDefault();
    if (!isShowing(mine)) return clear();
    whileBusy(button, problem, async () => {
      const saved = await send(form);
      if (isShowing(mine)) await load(mine, saved);
    });
  };
}

on("screen", followScreen);
on("changed-elsewhere", () => view && !isShowing(view) && clear());
// The browser may keep this page in memory, and bring it back for the next person.
addEventListener("pagehide", () => {
  clear();
  for (const id of ["owed", "qualified-owed"]) say(id);
});
