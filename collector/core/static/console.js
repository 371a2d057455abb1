// Small behaviours for staff pages, asked for by attribute, since pages hold no inline script.

// <form data-confirm="Sure?"> or the same on its button.
document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// <form data-download> answers with a file, which would leave the page showing how things were.
document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (event.defaultPrevented || !("download" in form.dataset)) return;
  event.preventDefault();
  const body = new URLSearchParams([...new FormData(form), [event.submitter.name, event.submitter.value]]);
  form.inert = true;
  try {
    let response = await fetch(form.action, { method: "POST", body });
    const name = response.headers.get("Content-Disposition")?.match(/filename="(.+)"/)?.[1];
    if (name) {
      Object.assign(document.createElement("a"), { href: URL.createObjectURL(await response.blob()), download: name }).click();
      response = await fetch(location.href);
    }
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    document.querySelector("main").replaceWith(page.querySelector("main"));
  } catch {
    location.reload();
  }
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

// <div data-fill="address"> gets that part of the page afterwards.
document.querySelectorAll("[data-fill]").forEach(async (part) => {
  const response = await fetch(part.dataset.fill, { redirect: "error" }).catch(() => {});
  if (response?.ok) part.innerHTML = await response.text();
  else part.textContent = "This did not load. Load the page again.";
});
