// Says what to do in a browser that cannot run the recorder. It keeps to the oldest syntax.

addEventListener("load", function () {
  // Modules run before this event, unless the browser could not read or fetch one of them.
  if (document.body.hasAttribute("data-started") && Element.prototype.replaceChildren) return;
  document.getElementById("cannot-start").removeAttribute("hidden");
});
