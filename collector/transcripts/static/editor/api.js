import { $ } from "./page.js";

const PATIENCE_MS = 30000;
const csrfToken = () => document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? "";

export const address = (path) => $("editor").dataset.api + path;

/** Throws an error with the server's sentence, status and code, where it answered. */
export async function call(method, path, json) {
  let response, answer;
  try {
    response = await fetch(address(path), {
      method,
      headers: { "Content-Type": "application/json", "X-CSRFToken": csrfToken(), "Accept-Language": "en" },
      body: json && JSON.stringify(json),
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    const bytes = response.headers.get("Content-Type") === "application/octet-stream";
    answer = await (bytes ? response.arrayBuffer() : response.json());
  } catch {
    throw new Error("Cannot reach the server.");
  }
  if (response.ok) return answer;
  const sentence = response.status === 404 ? "This recording was withdrawn, or is no longer yours." : answer.detail;
  throw Object.assign(new Error(sentence), { status: response.status, code: answer.code });
}

// crypto.randomUUID needs HTTPS, which a lab's own network may lack.
export const newId = () => Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0"))
  .join("").replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
