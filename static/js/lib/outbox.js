/**
 * Writes on their way to the server. All of a person's tabs share them, and any tab may send them: each
 * carries an idempotency key, so sending one twice is harmless. Those of one topic go in order, and are
 * sent again until the server answers. One that it refuses is kept, with the reason, unless it is fleeting.
 */

import { ApiError, api, beforeRetry, newKey } from "./api.js";
import { forget, store, storedWrites, watchOtherTabs } from "./stored-writes.js";
import { count } from "./words.js";

/** @import { Write } from "./stored-writes.js" */

/**
 * @typedef {Pick<Write, "url" | "method" | "body" | "chain" | "fleeting" | "refusal">} NewWrite
 *
 * @typedef {object} News What has just happened. With none of these, only the save state has changed.
 * @property {Write} [foreign] Another tab has made this write.
 * @property {Write} [refused] The server has refused this one, to whichever tab.
 * @property {Write} [dropped] Another tab has dealt with this refused one.
 * @property {Write} [saved] The server has taken this one from this tab.
 * @property {any} [reply] Its answer to that.
 */

/** How long another tab's writes are left to that tab. It must be longer than any delay given to `push`. */
const TAKE_OVER_MS = 2000;

/** The refusal of a write whose study or graph is not there for this person. */
export const GONE = "You can no longer open it.";

/** @type {Map<string, Outbox>} */
const outboxes = new Map();

/** @param {string} topic Tells one study or graph from all others. */
export function outboxOf(topic) {
  const outbox = outboxes.get(topic) ?? new Outbox(topic);
  outboxes.set(topic, outbox);
  return outbox;
}

/**
 * Give up refused writes, once the person has confirmed it.
 * @param {Outbox} outbox @param {Write[]} writes @param {number} changes How many of them are the person's work.
 */
export function discard(outbox, writes, changes) {
  if (confirm(`Discard ${count(changes, "change")} for good?`)) outbox.drop(writes);
}

export class Outbox {
  /** @type {ApiError | null} Why the first waiting write has not gone yet. */
  trouble = null;
  #topic;
  /** @type {Promise<void> | null} */
  #sending = null;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  /** The ids of this tab's writes that it has not yet tried to send. @type {Set<string>} */
  #untried = new Set();
  /** @type {Map<string, object>} */
  #extras = new Map();
  /** @type {((news: News) => void)[]} */
  #listeners = [];

  /** @param {string} topic */
  constructor(topic) {
    this.#topic = topic;
  }

  get writes() {
    return storedWrites().filter(({ topic }) => topic === this.#topic);
  }

  get waiting() {
    return this.writes.filter(({ refusal }) => !refusal);
  }

  get refused() {
    return this.writes.filter(({ refusal }) => refusal);
  }

  /** @param {(news: News) => void} listener */
  subscribe(listener) {
    this.#listeners.push(listener);
  }

  /**
   * @param {NewWrite} write
   * @param {object} [options]
   * @param {number} [options.delay] In milliseconds, for a write that the next key may well replace.
   * @param {object} [options.extra] Fields of the body that only make sense when this tab sends it.
   */
  push(write, { delay = 0, extra } = {}) {
    const { id } = this.#add(write);
    this.#untried.add(id);
    if (extra) this.#extras.set(id, extra);
    if (delay) this.#flushAfter(delay);
    else this.flush();
    this.#tell({});
  }

  /** Take over writes that were kept in another form. They may have been sent before. @param {NewWrite[]} writes */
  adopt(writes) {
    for (const write of writes) this.#add(write);
  }

  /** Remove and return the last write, if it cannot have reached the server. @param {(write: Write) => boolean} fits */
  takeBack(fits) {
    const last = this.waiting.at(-1);
    if (!last || !this.#untried.has(last.id) || !fits(last)) return null;
    this.#remove(last);
    return last;
  }

  /** @param {Write[]} writes Refused ones, which the person has made again or given up. */
  drop(writes) {
    for (const write of writes) this.#remove(write);
    this.#tell({});
  }

  /** Resolves when nothing of this topic is left to send, from any tab. */
  flush() {
    clearTimeout(this.#timer);
    if (this.waiting.length) this.#sending ??= this.#sendAll();
    return this.#sending ?? Promise.resolve();
  }

  /** Another tab has changed an entry. @param {Write | null} before @param {Write | null} now */
  hear(before, now) {
    if (now?.refusal) this.#tell({ refused: now });
    else if (now) {
      this.#flushAfter(TAKE_OVER_MS);
      this.#tell({ foreign: now });
    } else this.#tell(before?.refusal ? { dropped: before } : {});
  }

  /** @param {NewWrite} given */
  #add(given) {
    const order = Math.max(Date.now(), (this.writes.at(-1)?.order ?? 0) + 1);
    const page = { title: document.title.replace(/ · Blocktalk$/, ""), url: location.pathname };
    const write = { ...given, id: newKey(), order, topic: this.#topic, page };
    store(write);
    return write;
  }

  /** @param {Write} write */
  #remove(write) {
    forget(write);
    this.#untried.delete(write.id);
    this.#extras.delete(write.id);
  }

  /** @param {number} delay */
  #flushAfter(delay) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.flush(), delay);
  }

  /** @param {News} news */
  #tell(news) {
    for (const listener of this.#listeners) listener(news);
  }

  async #sendAll() {
    for (let write = this.waiting.at(0); write; write = this.waiting.at(0)) await this.#send(write);
    this.#sending = null;
    this.trouble = null;
    this.#tell({});
  }

  /** @param {Write} write */
  async #send(write) {
    this.#untried.delete(write.id);
    const sent = { ...write, body: { ...write.body, ...this.#extras.get(write.id) } };
    const reply = await api(sent.url, sent.body, sent.method).catch((error) => error);
    this.trouble = reply instanceof ApiError && reply.isPassing ? reply : null;
    if (this.trouble) {
      this.#tell({});
      await beforeRetry();
    } else if (reply instanceof ApiError) this.#refuse(write, reply.status === 404 ? GONE : reply.message);
    else {
      this.#remove(write);
      this.#tell({ saved: sent, reply });
    }
  }

  /** @param {Write} write @param {string} refusal */
  #refuse(write, refusal) {
    const { waiting } = this;
    // Another tab may have had its answer first, and gone on.
    if (!waiting.some(({ id }) => id === write.id)) return;
    const held = waiting.filter(({ id, chain }) => id === write.id || (chain && chain === write.chain));
    // From the end, so that no other tab finds a write waiting whose forerunner has been refused.
    for (const each of held.toReversed()) store({ ...each, refusal });
    if (write.fleeting) this.#remove(write); // other tabs have heard the reason
    this.#tell({ refused: { ...write, refusal } });
  }
}

watchOtherTabs((write, before, now) => outboxOf(write.topic).hear(before, now));

// A delayed write must leave before its tab is closed.
document.addEventListener("visibilitychange", () => {
  if (document.hidden) for (const outbox of outboxes.values()) outbox.flush();
});

// A page that the browser kept for its Back button has missed what other tabs did meanwhile.
addEventListener("pageshow", ({ persisted }) => persisted && outboxes.size && location.reload());
