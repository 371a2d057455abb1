// Offers only the choices that fit an earlier answer, such as the districts of one state.

const form = document.getElementById("profile-form");

/** A question that has no choices for that answer is not asked. */
export function fitChoices() {
  for (const select of form.querySelectorAll("[data-parent]")) {
    const under = form.elements[select.dataset.parent].value;
    if (select.dataset.under === under) continue;
    const fitting = [...select.parentNode.querySelectorAll("template")].find((each) => each.dataset.under === under);
    select.dataset.under = under;
    select.length = 1;
    if (fitting) select.append(fitting.content.cloneNode(true));
    select.disabled = select.parentNode.hidden = !fitting;
  }
}

form.addEventListener("change", fitChoices);
form.addEventListener("reset", () => setTimeout(fitChoices)); // The fields are cleared after it.
