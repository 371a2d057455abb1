// Words the browser's refusals of a form, which would otherwise be in the phone's language.

import { gettext } from "./page.js";

function objection(field) {
  if (!field.validity.valueMissing) return gettext("This is not right. Please check it.");
  const isChoice = field.matches("select, [type=radio], [type=checkbox]");
  return isChoice ? gettext("Choose one.") : gettext("Please fill this in.");
}

document.addEventListener(
  "invalid",
  ({ target }) => {
    target.setCustomValidity(objection(target));
  },
  true,
);

// A field that has our wording stays invalid, and a script or a reset can fill it in unannounced.
// So the wording is dropped before each thing that can send a form.
function forgetObjections() {
  for (const field of document.querySelectorAll("input, select, textarea")) field.setCustomValidity("");
}

for (const name of ["input", "click", "keydown"]) document.addEventListener(name, forgetObjections, true);

// To a browser, spaces are an answer.
document.addEventListener("change", ({ target }) => {
  if (target.matches("input[required]") && target.type === "text" && !target.value.trim()) target.value = "";
});
