// A browser can bring a page back from memory in spite of no-store, after its reader has signed out.

addEventListener("pagehide", () => (document.body.textContent = ""));
// Not reload(), which would offer to send a form again.
addEventListener("pageshow", ({ persisted }) => persisted && location.replace(location.pathname + location.search));
