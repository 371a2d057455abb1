import { gettext } from "./page.js";

const PATIENCE_MS = 20000;

/** `final` means that Batao itself said no, so the same request will not do better. */
export class Failure extends Error {
  constructor(status, answer) {
    super(answer?.detail ?? gettext("Cannot reach the server. Check your connection and try again."));
    this.status = status;
    this.code = answer?.code;
    this.final = Boolean(this.code) && status < 500 && ![401, 429].includes(status);
  }
}

const csrfToken = () => document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? "";

export async function call(method, path, { token, credentials, json, form, bytes, patienceMs = bytes ? 120000 : PATIENCE_MS } = {}) {
  const headers = { "Accept-Language": document.documentElement.lang };
  if (token) headers.Authorization = `Bearer ${token}`;
  else headers["X-CSRFToken"] = csrfToken();
  if (json) headers["Content-Type"] = "application/json";

  // On a weak signal a request can hang for many minutes without failing.
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(), patienceMs);
  const body = form ?? (json && JSON.stringify(json));
  let response, answer;
  try {
    response = await fetch(`/api/v1/${path}`, { method, headers, body, credentials, signal: abort.signal });
    if (bytes && response.ok) return await response.arrayBuffer();
    // A Wi-Fi sign-in page answers 200 too, but not in JSON.
    answer = response.status === 204 ? null : await response.json();
  } catch {
    throw new Failure(response?.status ?? 0);
  } finally {
    clearTimeout(timer);
  }
  if (!response.ok) throw new Failure(response.status, answer);
  return answer;
}
