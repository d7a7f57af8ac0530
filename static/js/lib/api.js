/** Calls to the same API that scripts use. */

export class ApiError extends Error {
  /**
   * @param {number} status 0 when the server could not be reached.
   * @param {{message: string, code?: string, [detail: string]: any}} details
   */
  constructor(status, details) {
    super(details.message);
    this.status = status;
    this.details = details;
  }

  /** Whether the same request may succeed later: the network, the server or the sign-in is at fault. */
  get isPassing() {
    return this.status === 0 || this.status === 401 || this.status === 429 || this.status >= 500;
  }
}

/** Who was signed in when this page was made. The server refuses its requests once that is someone else. */
export const person = document.body.dataset.person ?? "";

/** Browsers let only small requests outlive their page. */
const LONGEST_KEPT_ALIVE = 8000;

/** The server refuses a NUL and half of an emoji, and a person can see neither. @param {string} text */
const storable = (text) => text.toWellFormed().replaceAll("\0", "");

/** The wait before a request that may yet succeed is sent again. */
export const beforeRetry = () => new Promise((resolve) => setTimeout(resolve, 2000));

/** Read each time, because signing in again in another tab changes it. */
export const csrfToken = () => /(?:^|; )blocktalk_csrf=([^;]*)/.exec(document.cookie)?.[1] ?? "";

/**
 * @param {string} url
 * @param {unknown} [body] With a body the request is a POST, unless `method` says otherwise.
 * @param {string} [method]
 * @param {{outlives?: boolean}} [options] Whether it must arrive although the page is closing.
 * @returns {Promise<any>}
 */
export async function api(url, body, method = body === undefined ? "GET" : "POST", { outlives = false } = {}) {
  let response;
  let data = null;
  try {
    const headers = { "Content-Type": "application/json", "X-CSRFToken": csrfToken(), "X-Person": person };
    const json = JSON.stringify(body, (_, value) => (typeof value === "string" ? storable(value) : value));
    const keepalive = (outlives || document.hidden) && json?.length < LONGEST_KEPT_ALIVE;
    response = await fetch(url, { method, headers, body: json, keepalive, signal: AbortSignal.timeout(90_000) });
    const text = await response.text();
    // A network's own sign-in page also answers 200. It is no JSON, and must not pass for a save.
    if (text && (response.ok || response.headers.get("Content-Type")?.includes("json"))) data = JSON.parse(text);
  } catch {
    throw new ApiError(0, { message: "The server cannot be reached." });
  }
  if (response.ok) return data;
  if (response.status === 401) throw new ApiError(401, { message: "You have been signed out." });
  throw new ApiError(response.status, data?.error ?? { message: `The server answered ${response.status}.` });
}

/** An idempotency key. `crypto.randomUUID` is missing on plain HTTP. */
export function newKey() {
  return Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36)).join("-");
}
