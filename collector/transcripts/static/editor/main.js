import { address, call } from "./api.js";
import { clearAnswers } from "./dialogs.js";
import { resetGain } from "./gain.js";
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
import { applyRecalls, copiesOf, dropWhere, signOuts } from "./unsent.js";

const RETRY_MS = 3000, RECALLS_MS = 60000;
const PASSED = { submit: "Submitted.", approve: "Approved.", return: "Returned.", skip: "Skipped." };

/** Asks until the server itself answers yes or no. */
async function patiently(path, method = "GET") {
  for (;;) {
    try {
      return await call(method, path);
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
    overtaken(latest, copy, sentence) {
      begin(latest, copiesOf(latest, { ...copy, version: null, sent: null }));
      say(sentence, true);
    },
    lost() {
      session.show();
      followRecalls();
    },
    passed(action) {
      clearAnswers();
      openNext(job, `${PASSED[action]} This is the next one.`).catch(() => location.assign("../"));
    },
  });
  const overtaken = saver.resume(copies);
  showJob(job);
  session.begin(job, saver);
  offer(overtaken);
}

/** A check is claimed only now. The next to transcribe may have been rejected since it was named. */
async function openNext({ mode, next }, news) {
  const id = mode === "check" ? (await patiently("claim", "POST")).id : next;
  if (!id) return location.assign("../");
  const loaded = await load(id);
  return loaded.job.rejected ? openNext(loaded.job, news) : open(loaded, news);
}

async function load(id) {
  const peaks = patiently(`${id}/waveform`).catch(() => null);
  return { job: await patiently(id), peaks };
}

function open({ job, peaks }, news) {
  const { id } = job;
  history.replaceState(null, "", `../${id}/`);
  timeline.close();
  player.open(address(`${id}/audio`), job.duration_ms, job.video);
  resetGain();
  begin(job, copiesOf(job));
  say(news);
  if (session.locked) player.seek(session.segment?.start ?? 0);
  else player.play(session.segment?.start);
  peaks.then((bytes) => session.job.id === id && (bytes ? timeline.draw(bytes) : say("The waveform cannot be loaded.", true)));
}

/** Leaves a recording that has been recalled, and shows the marks that somebody else has made. */
async function followRecalls() {
  const { job, saver } = session;
  if (!job) return;
  const { gone, marked } = await applyRecalls([job.id]);
  const isIdle = () => session.saver === saver && !saver.unsaved;
  if (gone.includes(job.id) && session.job.id === job.id) leave("../#recalled", (copy) => copy.job === job.id);
  else if (isIdle() && marked.some(({ id, version }) => id === job.id && version > saver.version)) {
    const latest = await call("GET", job.id).catch(() => null);
    if (!latest || !isIdle()) return;
    saver.close();
    begin(latest, copiesOf(latest));
  }
}

function leave(page, isUnwanted) {
  session.saver?.close();
  dropWhere(isUnwanted);
  location.replace(page);
}

setInterval(followRecalls, RECALLS_MS);
document.addEventListener("visibilitychange", () => document.hidden || followRecalls());
signOuts.addEventListener("message", ({ data }) => data === $("editor").dataset.user && leave("/", ({ user }) => user === data));
// A page that Back revives would write its copy again, whatever has been cleared since.
addEventListener("pageshow", ({ persisted }) => persisted && leave(location.pathname, () => false));
addEventListener("online", () => session.saver?.send());
addEventListener("pagehide", () => session.saver?.keep());
document.addEventListener("visibilitychange", () => session.saver?.send());
addEventListener("beforeunload", (event) => {
  session.saver?.keep();
  if (session.saver?.atRisk) event.preventDefault();
});

load($("editor").dataset.first).then((loaded) => open(loaded, FIRST_HINT)).catch((error) => say(error.message, true));
