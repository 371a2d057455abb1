// Choosing rows in the list: all at once, or a run of them with Shift.

const boxes = [...document.querySelectorAll("#many [name=recording]")];
const all = document.querySelector("#all");
let previous = null;

function count() {
  const chosen = boxes.filter((box) => box.checked).length;
  document.querySelector("#chosen").textContent = `${chosen} of ${boxes.length} chosen`;
  all.checked = chosen === boxes.length;
  all.indeterminate = chosen > 0 && !all.checked;
  for (const button of document.querySelectorAll(".many button")) button.disabled = !chosen;
}

function choose(some, checked) {
  for (const box of some) box.checked = checked;
  count();
}

if (all) {
  all.addEventListener("change", () => choose(boxes, all.checked));
  boxes.forEach((box, index) =>
    box.addEventListener("click", ({ shiftKey }) => {
      const from = shiftKey ? (previous ?? index) : index;
      choose(boxes.slice(Math.min(from, index), Math.max(from, index) + 1), box.checked);
      previous = index;
    }),
  );
  // Some browsers skip a hidden first button, and would press Accept.
  all.form.addEventListener("keydown", (event) => event.key === "Enter" && event.target.matches("input") && event.preventDefault());
  addEventListener("pageshow", count);
}
