// Opens the speaker's own page of pay: their statement and their payment details.

import { say } from "./page.js";
import { callAs, chosen } from "./speakers.js";

export async function open() {
  try {
    location.assign(new URL((await callAs(chosen(), "GET", "pay")).link).pathname);
  } catch (failure) {
    for (const id of ["takes-problem", "qualified-problem"]) say(id, failure.message);
  }
}
