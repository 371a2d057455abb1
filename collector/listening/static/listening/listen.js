// Plays a speaker's excerpts one after the other, and offers Pass once both have been heard.

const $ = (selector) => document.querySelector(selector);
const excerpts = () => [...document.querySelectorAll(".excerpt")];
const tell = (text) => $("#state") && ($("#state").textContent = text);
let playing = null;

function play(excerpt) {
  playing?.audio.pause();
  for (const each of excerpts()) each.classList.toggle("heard", each === excerpt);
  playing = excerpt && { excerpt, audio: excerpt.querySelector("audio"), spans: JSON.parse(excerpt.dataset.spans), at: 0 };
  if (!playing) return;
  const mine = playing;
  if (mine.audio.error) mine.audio.load();
  mine.audio.currentTime = mine.spans[0][0];
  tell($("#pass").disabled ? "You can pass them once you have heard both." : "");
  mine.audio.play().catch(({ name }) => {
    if (playing !== mine) return;
    const key = excerpt.querySelector("kbd").textContent;
    // A browser plays nothing until the page has had a key or a click.
    tell(name === "NotAllowedError" ? `Press ${key} to start.` : `That audio did not load. Press ${key} to try again.`);
  });
}

// Not an animation frame: a hidden tab gets none, and would play on past the excerpt.
setInterval(() => {
  if (!playing || playing.audio.seeking) return;
  const { excerpt, audio, spans } = playing;
  const [first, last] = [spans[0][0], spans.at(-1)[1]];
  excerpt.querySelector("progress").value = audio.ended ? 1 : (audio.currentTime - first) / (last - first);
  if (audio.currentTime < spans[playing.at][1] && !audio.ended) return;
  if (++playing.at < spans.length && !audio.ended) return (audio.currentTime = spans[playing.at][0]);
  excerpt.dataset.played = true;
  play(excerpts().find(({ dataset }) => !dataset.played));
  if (playing) return;
  $("#pass").disabled = false;
  tell("");
}, 25);

// The next speaker takes this one's place in the same page, which may then go on playing sound.
document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (!("stay" in submitter.dataset)) return;
  event.preventDefault();
  play();
  $("main").inert = true;
  try {
    const body = new URLSearchParams([...new FormData(form), [submitter.name, submitter.value]]);
    const response = await fetch(form.action, { method: "POST", body });
    if (!response.ok) throw new Error();
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    $("main").replaceWith(page.querySelector("main"));
    history.replaceState(null, "", response.url);
    start();
  } catch {
    $("main").inert = false;
    tell("The server did not answer. It is safe to press that again.");
  }
});

function start() {
  for (const audio of document.querySelectorAll("audio")) audio.load();
  play(excerpts()[0]);
}

document.addEventListener("click", ({ target }) => target.closest(".excerpt button") && play(target.closest(".excerpt")));
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || $("main").inert) return;
  [...document.querySelectorAll("[data-key]")].find(({ dataset }) => dataset.key === event.key.toLowerCase())?.click();
});
start();
