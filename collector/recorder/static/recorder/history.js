// Keeps the screens in the browser's history. An entry holds only its depth, so none of them can
// lead the next person on this phone to a screen of the last one's.

const PATIENCE_MS = 1000;

let trail = [];
let at = 0;
let going; // Set while the browser moves because this page asked it to.
let reopen = () => false;

const depth = () => history.state?.depth ?? 0;

/** Notes that a screen is shown. From a `first` screen, Back leaves the recorder. */
export function visit(screen, first) {
  const place = trail.indexOf(screen);
  if (first ? place === 0 : place >= 0 && place <= at) at = place;
  else {
    trail = first ? [screen] : [...trail.slice(0, at + 1), screen];
    at = trail.length - 1;
  }
  follow();
}

export function goBack() {
  moveTo(Math.max(at - 1, 0));
}

/** `open(screen, { isFirst, isAhead })` shows a screen again, or returns false to stay. */
export function onReturn(open) {
  reopen = open;
}

function moveTo(place) {
  const from = at;
  at = place;
  if (!trail[place] || reopen(trail[place], { isFirst: place === 0, isAhead: place > from }) === false) at = from;
  follow();
}

function follow() {
  if (going) return;
  while (depth() < at) history.pushState({ depth: depth() + 1 }, "");
  if (depth() === at) return;
  history.go(at - depth());
  // A browser that has dropped old entries goes nowhere, and says nothing.
  going = setTimeout(() => {
    going = undefined;
    history.replaceState({ depth: at }, "");
  }, PATIENCE_MS);
}

addEventListener("popstate", () => {
  const asked = going;
  going = clearTimeout(going);
  if (asked || depth() === at) follow();
  else moveTo(depth());
});
