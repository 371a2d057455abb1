// Small behaviours for staff pages, asked for by attribute, since pages hold no inline script.

// <form data-confirm="Sure?"> or the same on its button.
document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// <button data-copy="text">, and <button data-share="text">, which copies where it cannot share.
document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-copy], [data-share]");
  if (!button) return;
  const { copy, share } = button.dataset;
  if (share && navigator.share) return navigator.share({ text: share }).catch(() => {});
  if (!navigator.clipboard) return prompt("Copy this:", copy ?? share);
  await navigator.clipboard.writeText(copy ?? share);
  const label = (button.dataset.label ??= button.textContent);
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = label), 1500);
});
