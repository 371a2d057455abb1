import { address, call } from "./api.js";
import { showJob } from "./panels.js";
import { FIRST_HINT } from "./keys.js";
import { offer } from "./conflicts.js";
import { $, say } from "./page.js";
import { player } from "./player.js";
import "./mouse.js";
import { Saver } from "./saver.js";
import { session } from "./session.js";
import { timeline } from "./timeline.js";
import "./inputs.js";
import { copiesOf } from "./unsent.js";

const RETRY_MS = 3000;
const PASSED = { submit: "Submitted.", approve: "Approved.", return: "Returned." };

/** Asks until the server itself answers yes or no. */
async function patiently(path) {
  for (;;) {
    try {
      return await call("GET", path);
    } catch (error) {
      if (error.status < 500) throw error;
      say(`${error.message} Trying again…`, true);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

function begin(job, copies) {
  const saver = new Saver(job, {
    status(sentence, trouble) {
      $("saving").textContent = job.mode === "read" ? "" : sentence;
      $("saving").classList.toggle("warning", trouble);
      $("saving").role = trouble ? "alert" : null;
    },
    refused(sentence) {
      say(sentence, true);
      session.show();
    },
    overtaken: (latest, copy) => begin(latest, [{ ...copy, version: null, sent: null }, ...copiesOf(job.id).filter(({ name }) => name !== copy.name)]),
    passed(action) {
      $("note").value = "";
      if (job.next) open(job.next, `${PASSED[action]} This is the next one.`).catch(() => location.assign("../"));
      else location.assign("../");
    },
  });
  const overtaken = saver.resume(copies);
  showJob(job);
  session.begin(job, saver);
  offer(overtaken);
}

async function open(id, news) {
  const peaks = patiently(`${id}/waveform`).catch(() => null);
  const job = await patiently(id);
  history.replaceState(null, "", `../${id}/`);
  timeline.close();
  player.open(address(`${id}/audio`), job.duration_ms, job.video);
  begin(job, copiesOf(id));
  say(news);
  if (session.locked) player.seek(session.segment?.start ?? 0);
  else player.play(session.segment?.start);
  peaks.then((bytes) => session.job.id === id && (bytes ? timeline.draw(bytes) : say("The waveform cannot be loaded.", true)));
}

addEventListener("online", () => session.saver?.send());
addEventListener("pagehide", () => session.saver?.keep());
document.addEventListener("visibilitychange", () => session.saver?.send());
addEventListener("beforeunload", (event) => {
  session.saver?.keep();
  if (session.saver?.atRisk) event.preventDefault();
});

open($("editor").dataset.first, FIRST_HINT).catch((error) => say(error.message, true));
