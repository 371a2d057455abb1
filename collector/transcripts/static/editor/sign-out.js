// Signing out clears a person's unsent transcripts from the browser, so this page says so first.
import { make } from "./page.js";
import { applyRecalls, dropWhere, entries, read, signOuts } from "./unsent.js";

const form = document.querySelector("form[data-user]");
const isOwn = ({ user }) => user === form.dataset.user;

form.addEventListener("submit", () => {
  dropWhere(isOwn);
  signOuts.postMessage(form.dataset.user);
});

const warning = make("div", { className: "note warn", role: "alert", lang: "en", dir: "ltr" });
function warn() {
  const pages = [...new Map(entries().filter(isOwn).map((entry) => [entry.job, read(entry).page])).values()];
  if (!pages.length) return warning.remove();
  const which = pages.length > 1 ? `${pages.length} transcripts` : "a transcript";
  const links = pages.filter(Boolean).map((href, n) => make("p", {}, make("a", { href }, pages.length > 1 ? `Open transcript ${n + 1} to save it` : "Open it to save them")));
  warning.replaceChildren(make("p", {}, `Your last changes to ${which} have not reached the server. Signing out discards them.`), ...links);
  form.before(warning);
}

warn();
addEventListener("storage", warn);
applyRecalls().then(warn);
