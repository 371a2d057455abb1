// "My data": download all of it, or withdraw and erase it from the server and from this phone.

import { $, campaign, emit, on, say, show, whileBusy } from "./page.js";
import { showOwedAfterWithdrawal } from "./pay.js";
import { callAs, catchUp, chooseNobody, chosen, forget, idsOf, inTurn } from "./speakers.js";
import { progressOf } from "./progress.js";

const DOWNLOAD_PATIENCE_MS = 30 * 60000;
let speaker;

export function open() {
  speaker = chosen();
  for (const id of ["my-data-problem", "withdraw-problem"]) say(id);
  say("withdraw-name", speaker.name);
  $("withdraw-pay").hidden = progressOf(speaker).is_paid === false;
  show("my-data");
}

function onClick(button, problem, act) {
  $(button).onclick = () => whileBusy($(button), $(problem), () => act(speaker));
}

onClick("download-data", "my-data-problem", async (asker) => {
  const bytes = await callAs(asker, "GET", "data", { bytes: true, patienceMs: DOWNLOAD_PATIENCE_MS });
  if (asker.id !== chosen()?.id) return;
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/zip" }));
  Object.assign(document.createElement("a"), { href, download: `${campaign.slug}-my-data.zip` }).click();
});

onClick("withdraw-all", "withdraw-problem", async (leaver) => {
  const answer = await callAs(leaver, "POST", "withdrawal").catch((failure) => {
    if (failure.code === "withdrawn") return {}; // The first answer was lost on its way.
    throw failure;
  });
  await inTurn(() => forget(idsOf(leaver), { takesToo: true }));
  chooseNobody();
  emit("home");
  showOwedAfterWithdrawal(answer);
  show("withdrawn", { first: true });
  catchUp().catch(() => {}); // Their account may have gone with them.
});

$("withdrawn-done").onclick = () => emit("home");
on("speaker", () => say("withdraw-name"));
