/**
 * Writes on their way to the server. They go in order, survive a reload or a closed tab in
 * localStorage, and are sent again until the server answers. Each carries an idempotency key, so
 * sending one twice is harmless.
 */

import { ApiError, api, beforeRetry } from "./api.js";
import { h } from "./dom.js";

/** @typedef {{url: string, body: any, method?: string}} Write */

export class Outbox {
  /** @type {Write[]} */
  pending;
  /** @type {Promise<void> | null} */
  #sending = null;
  /** What this tab last put in the storage, as JSON. The rest there is another tab's. @type {Set<string>} */
  #stored;

  /**
   * @param {string} name Tells this person's work on this thing from all other.
   * @param {HTMLElement} indicator Shows the save state.
   * @param {object} handlers
   * @param {(write: Write, reply: any) => void} [handlers.onSaved]
   * @param {(write: Write, error: ApiError) => void} handlers.onRefused The write has left the outbox for good.
   */
  constructor(name, indicator, handlers) {
    this.storageKey = `outbox:${name}`;
    this.indicator = indicator;
    this.handlers = handlers;
    this.pending = this.#read();
    this.#stored = new Set(this.pending.map((write) => JSON.stringify(write)));
    this.show("saved", "Saved");
  }

  /**
   * @param {Write} write
   * @param {(waiting: Write) => boolean} [supersedes] Picks out waiting writes that this one makes needless.
   */
  push(write, supersedes = () => false) {
    this.pending = [...this.pending.filter((waiting, index) => index === 0 || !supersedes(waiting)), write];
    this.#store();
    return this.flush();
  }

  /** Give up the writes that still wait, and return them. */
  clear() {
    const dropped = this.pending.splice(0);
    this.#store();
    return dropped;
  }

  /** Resolves when nothing is left to send. */
  flush() {
    if (this.pending.length) this.#sending ??= this.#send();
    return this.#sending ?? Promise.resolve();
  }

  /**
   * @param {"saved" | "saving" | "failed"} state
   * @param {...(string | Node)} content
   */
  show(state, ...content) {
    // Each retry says the same again, and rebuilding it would take the sign-in link from under the pointer.
    const text = content.map((part) => (typeof part === "string" ? part : part.textContent)).join("");
    if (this.indicator.dataset.state === state && this.indicator.textContent === text) return;
    this.indicator.dataset.state = state;
    this.indicator.replaceChildren(...content);
  }

  /** @returns {Write[]} */
  #read() {
    return JSON.parse(localStorage.getItem(this.storageKey) ?? "[]");
  }

  #store() {
    const all = [...this.#read().filter((write) => !this.#stored.has(JSON.stringify(write))), ...this.pending];
    this.#stored = new Set(this.pending.map((write) => JSON.stringify(write)));
    if (all.length) localStorage.setItem(this.storageKey, JSON.stringify(all));
    else localStorage.removeItem(this.storageKey);
  }

  /** @param {ApiError} error @param {string} lead What it means for the person's work. */
  showError(error, lead) {
    const signIn = h("a", { href: document.body.dataset.signIn, target: "_blank" }, "Sign in");
    this.show(
      "failed",
      `${lead}${error.message} `,
      error.status === 401 ? signIn : error.isPassing ? "Trying again…" : "",
    );
  }

  async #send() {
    this.show("saving", "Saving…");
    let refused = false;
    while (this.pending.length) {
      const [write] = this.pending;
      const reply = await api(write.url, write.body, write.method).catch((error) => error);
      if (reply instanceof ApiError && reply.isPassing) {
        this.showError(reply, "Not saved yet. ");
        await beforeRetry();
        continue;
      }
      this.pending = this.pending.filter((waiting) => waiting !== write);
      this.#store();
      if (reply instanceof ApiError) {
        refused = true;
        this.show("failed", "Not saved");
        this.handlers.onRefused(write, reply);
      } else this.handlers.onSaved?.(write, reply);
    }
    this.#sending = null;
    if (!refused) this.show("saved", "Saved");
  }
}
