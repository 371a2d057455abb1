import { $, make } from "./page.js";

/** Calls `chosen` with a label's place. No text box has the focus, so no input method takes the digit. */
export function pick(title, labels, chosen) {
  $("picker-title").textContent = title;
  $("choices").replaceChildren(...labels.map((label, n) => {
    const onclick = () => { $("picker").close(); chosen(n); };
    return make("button", { onclick }, ...(n < 10 ? [make("kbd", {}, (n + 1) % 10)] : []), make("bdi", {}, label));
  }));
  $("picker").showModal();
}

$("picker").addEventListener("keydown", (event) => {
  const digit = event.code.match(/^(?:Digit|Numpad)(\d)$/)?.[1];
  const neighbour = { ArrowDown: event.target.nextSibling, ArrowUp: event.target.previousSibling }[event.code];
  if (!digit && !neighbour) return;
  event.preventDefault();
  if (digit) $("choices").children[(Number(digit) + 9) % 10]?.click();
  else neighbour.focus?.();
});

/** Shows a dialog, and calls `given` with its form's fields unless it is cancelled. */
export function ask(id, given) {
  const form = $(id).firstElementChild;
  form.onsubmit = ({ submitter }) => submitter.value && given(Object.fromEntries(new FormData(form)));
  $(id).showModal();
}

/** What was typed stays until then, in case the server refuses it. */
export function clearAnswers() {
  for (const form of document.querySelectorAll("dialog form")) form.reset();
  $("skip-note").required = false;
}

$("skipping").addEventListener("change", ({ target }) => {
  if (target.name === "reason") $("skip-note").required = target.value === "other";
});
