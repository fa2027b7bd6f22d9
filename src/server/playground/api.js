// Calls to the server: their addresses, the API key, problem documents, and waiting when it is busy.

/** How often a busy server is asked before the user is told. */
const ATTEMPTS = 4;

/** A failed call. `status` is 0 if no answer came, and `field` is the option at fault, if any. */
export class Problem extends Error {
  constructor(status, detail, field) {
    super(detail);
    Object.assign(this, { status, field });
  }
}

/** The API key, once the user has given one. It only ever travels in a header. */
export const credentials = { key: "" };

/** Fires `busy`, whose detail is the seconds that a call is about to wait. */
export const server = new EventTarget();

/** The address of a route, with options as its query. */
export function address(route, options = {}) {
  const url = new URL(route, document.baseURI);
  url.search = new URLSearchParams(options).toString().replaceAll("%2C", ",");
  return url.href;
}

/** The response to a call that succeeded. It throws a `Problem` otherwise. */
export async function call(url, { body, signal } = {}) {
  for (let attempt = 1; ; attempt++) {
    const response = await send(url, body, signal);
    if (response.ok) return response;
    // A proxy in between may answer with anything.
    const { detail, field } = await response.json().catch(() => ({}));
    if (response.status !== 429 || attempt === ATTEMPTS) {
      throw new Problem(response.status, detail ?? `The server answered ${response.status}.`, field);
    }
    const seconds = Number(response.headers.get("Retry-After")) || 1;
    server.dispatchEvent(new CustomEvent("busy", { detail: seconds }));
    await new Promise((resume) => setTimeout(resume, seconds * 1000));
  }
}

/** The JSON that a route answers with. With a `body`, the call is a POST. */
export async function json(route, request) {
  const response = await call(address(route), request);
  return response.json().catch(brokenOff);
}

/** Explains a body that ended early. */
export function brokenOff() {
  throw new Problem(0, "The answer broke off. The server's log says why.");
}

async function send(url, body, signal) {
  const headers = new Headers(body && { "Content-Type": "application/json" });
  try {
    if (credentials.key) headers.set("Authorization", `Bearer ${credentials.key}`);
  } catch {
    throw new Problem(401, "No header can hold that key.");
  }
  const request = { method: body ? "POST" : "GET", body: JSON.stringify(body), headers, signal };
  return fetch(url, request).catch(() => {
    throw new Problem(0, "The server cannot be reached.");
  });
}
