// Makes a double tap count once, although another button may by then lie under the finger.

const DOUBLE_TAP_MS = 450;

const shield = Object.assign(document.createElement("div"), { className: "tap-shield" });
let timer;

document.addEventListener(
  "click",
  ({ target, detail, clientX, clientY }) => {
    // A click from the keyboard has no `detail`, and no place.
    if (!detail || !target.closest("button, a")) return;
    Object.assign(shield.style, { left: `${clientX}px`, top: `${clientY}px` });
    document.body.append(shield);
    clearTimeout(timer);
    timer = setTimeout(() => shield.remove(), DOUBLE_TAP_MS);
  },
  { capture: true },
);

// The focus moves on to the next button, which a held key would press too.
document.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
