// Lets a double click or a double tap press one button once, even where the first half brings up
// another button or another page. A button that is meant to be pressed in quick succession has
// data-repeats, on itself or on a parent. Not a module, so that it listens before anything shows.
{
  const DOUBLE_TAP_MS = 500;
  const FINGER_PX = 40;
  let tap = null;
  let secondTap = false;

  // Kept for the tab, since the second tap may land on the next page. Storage may be forbidden.
  let lastTap = null;
  try {
    lastTap = JSON.parse(sessionStorage.getItem("last-tap"));
  } catch {}

  // A mouse's clicks come counted. A finger's do not, in every browser.
  addEventListener("pointerdown", ({ pointerType, clientX: x, clientY: y }) => {
    tap = pointerType === "mouse" ? null : { x, y };
    secondTap = tap && lastTap && Math.abs(Date.now() - lastTap.at) < DOUBLE_TAP_MS
      && Math.hypot(x - lastTap.x, y - lastTap.y) < FINGER_PX;
  }, true);

  addEventListener("click", (event) => {
    const pressed = event.target.closest("a[href], button, summary, [type=submit]");
    if (!event.detail || !pressed || pressed.closest("[data-repeats]")) return; // Keys count none.
    if (tap ? secondTap : event.detail > 1) {
      event.preventDefault();
      event.stopImmediatePropagation();
    } else if (tap) {
      lastTap = { ...tap, at: Date.now() };
      try {
        sessionStorage.setItem("last-tap", JSON.stringify(lastTap));
      } catch {}
    }
  }, true);

  // The focus may move on to the next button, which a held key would press too.
  addEventListener("keydown", (event) => {
    if (event.repeat && event.key === "Enter" && event.target.closest("button:not([data-repeats])")) event.preventDefault();
  });

  // The server takes the same fields from the same page for a repeat. After Back they are not one.
  addEventListener("pageshow", ({ persisted }) => {
    const [arrival] = performance.getEntriesByType("navigation");
    if (!persisted && !(arrival && arrival.type === "back_forward")) return;
    for (const token of document.getElementsByName("csrfmiddlewaretoken")) {
      token.after(Object.assign(document.createElement("input"), { type: "hidden", name: "came_back", value: Date.now() }));
    }
  });
}
