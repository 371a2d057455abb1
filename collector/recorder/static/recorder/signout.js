// Signing out: send what waits, then leave nothing for the next person to hear.

import { sendNow } from "./outbox.js";
import { $, gettext, say, show } from "./page.js";
import { forgetEveryone } from "./speakers.js";
import * as store from "./takestore.js";

$("sign-out").onclick = async () => {
  $("leave").hidden = true;
  say("leaving-news", gettext("Sending your recordings first…"));
  show("leaving");
  await sendNow();
  const number = (await store.all()).filter(({ state }) => state !== "withdrawn").length;
  const unsent = gettext("Recordings on this phone that are not sent: %(number)s. If you sign out now, they are lost.", { number });
  say("leaving-news", number ? unsent : "");
  say("leave", number ? gettext("Delete them and sign out") : gettext("Sign out"));
  $("leave").hidden = false;
};

$("leave").onclick = async () => {
  for (const take of await store.all()) await store.remove(take);
  await forgetEveryone();
  location.reload();
};
