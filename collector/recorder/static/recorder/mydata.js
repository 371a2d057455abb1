// "My data": download all of it, or withdraw and erase it from the server and from this phone.

import { discard } from "./outbox.js";
import { $, campaign, say, show } from "./page.js";
import { showOwedAfterWithdrawal } from "./pay.js";
import { callAs, chosen, everyone, keys, remember } from "./speakers.js";
import { progressOf } from "./progress.js";
import * as store from "./takestore.js";

const DOWNLOAD_PATIENCE_MS = 30 * 60000;
// Kept from the moment of asking, since another tab can choose someone else meanwhile.
let speaker;

export function open() {
  speaker = chosen();
  for (const id of ["my-data-problem", "withdraw-problem"]) say(id);
  say("withdraw-name", speaker.name);
  $("withdraw-pay").hidden = progressOf(speaker).is_paid === false;
  show("my-data");
}

function onClick(button, problem, act) {
  $(button).onclick = async () => {
    say(problem);
    $(button).disabled = true;
    await act().catch((failure) => say(problem, failure.message));
    $(button).disabled = false;
  };
}

onClick("download-data", "my-data-problem", async () => {
  const bytes = await callAs(speaker, "GET", "data", { bytes: true, patienceMs: DOWNLOAD_PATIENCE_MS });
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/zip" }));
  Object.assign(document.createElement("a"), { href, download: `${campaign.slug}-my-data.zip` }).click();
});

onClick("withdraw-all", "withdraw-problem", async () => {
  const answer = await callAs(speaker, "POST", "withdrawal").catch((failure) => {
    if (failure.code === "withdrawn") return {}; // The first answer was lost on its way.
    throw failure;
  });
  await forget([speaker.id, ...(speaker.also ?? [])]);
  say("speaker-name");
  delete $("who").dataset.known;
  showOwedAfterWithdrawal(answer);
  show("withdrawn");
});

async function forget(ids) {
  for (const take of await store.all()) if (ids.includes(take.speaker.id)) await discard(take);
  remember(`${campaign.slug}:speakers`, everyone().filter(({ id }) => !ids.includes(id)));
  remember(`${campaign.slug}:chosen`, null);
  for (const key of keys()) if (ids.includes(key.split(":")[0])) remember(key, null);
}

$("withdrawn-done").onclick = () => location.reload();
