const ROOT = document.querySelector("#case").dataset.api;
const PATIENCE_MS = 20000;

const csrfToken = () => document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? "";

/** Throws an error with the server's sentence, and its status where it answered. */
export async function call(method, path, json) {
  let response, answer;
  try {
    response = await fetch(ROOT + path, {
      method,
      headers: { "Content-Type": "application/json", "X-CSRFToken": csrfToken(), "Accept-Language": "en" },
      body: json && JSON.stringify(json),
      keepalive: method === "DELETE",
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    answer = response.status === 204 ? null : await response.json();
  } catch {
    throw new Error("Cannot reach the server. Check your connection and try again.");
  }
  if (response.ok) return answer;
  const gone = "That recording was deleted, or is not yours to review.";
  throw Object.assign(new Error(response.status === 404 ? gone : answer.detail), { status: response.status });
}
