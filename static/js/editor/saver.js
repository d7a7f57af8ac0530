/** Autosave. Edits that the server refuses are kept and listed until the person decides what becomes of them. */

import { api, newKey } from "../lib/api.js";
import { Clock } from "../lib/clock.js";
import { find, h } from "../lib/dom.js";
import { Outbox } from "../lib/outbox.js";
import { count } from "../lib/words.js";
import { applyPatch, Refusal } from "./graph.js";

/** @import { Write } from "../lib/outbox.js" */
/** @import { Edit } from "./graph.js" */
/** @import { Store } from "./store.js" */

/** @typedef {{reason: string, writes: Write[]}} Refused */

const LONGEST_PAUSE_S = 30;

export class Saver {
  #store;
  #urls;
  #outbox;
  #refusedKey;
  #clock = new Clock(LONGEST_PAUSE_S, ["keydown", "pointerdown", "wheel"]);
  #banner = find("#unsaved");
  #reloading = false;
  /** @type {(write: Write, reply: any) => void} */
  onSaved = () => {};

  /**
   * @param {Store} store
   * @param {number} revision That of the store's graph. It runs ahead of the server's while edits wait.
   * @param {{graph: string, revisions: string}} urls
   * @param {string} name Tells this person's work on this graph from all other.
   */
  constructor(store, revision, urls, name) {
    this.#store = store;
    this.#urls = urls;
    this.#refusedKey = `refused:${name}`;
    this.revision = revision;
    // Each tab has its own outbox, or two tabs that are offline would overwrite each other's.
    const tab = newKey();
    this.#outbox = new Outbox(`${name}:${tab}`, find("#save-state"), {
      onSaved: (write, reply) => {
        this.onSaved(write, reply);
        // The outbox says "Saved" next, which is not the whole truth while refused edits are listed.
        if (this.#refused.writes.length) queueMicrotask(() => this.#show());
      },
      onRefused: (write, error) => this.#onRefused(write, error.message),
    });
    store.onEdit = (edit) => this.#save(edit);
    this.#adopt(this.#outbox.storageKey.slice(0, -tab.length));
    this.#show();
  }

  /** The writes that are still on their way. */
  get waiting() {
    return this.#outbox.pending;
  }

  /** @param {string} url @param {object} body */
  send(url, body) {
    this.#outbox.push({ url, body });
  }

  /** Waits for the outbox. True if all is then on the server. */
  async saved() {
    await this.#outbox.flush();
    return !this.#refused.writes.length;
  }

  /** @param {Edit} edit */
  #save(edit) {
    const seconds = edit.by_parser ? 0 : this.#clock.seconds;
    if (!edit.by_parser) this.#clock.restart();
    this.send(this.#urls.revisions, { key: newKey(), base: this.revision++, seconds, ...edit });
  }

  /** Take over what earlier visits could not send, and show it as made. @param {string} prefix */
  #adopt(prefix) {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix));
    /** @type {Write[]} */
    const writes = keys.flatMap((key) => JSON.parse(localStorage[key]));
    for (const write of new Map(writes.map((left) => [left.body.key, left])).values()) {
      this.#outbox.push(write);
      if (write.body.base !== this.revision) continue;
      try {
        this.#store.load(applyPatch(this.#store.graph, write.body.patch));
        this.revision += 1;
      } catch (error) {
        if (!(error instanceof Refusal)) throw error; // the server will refuse it too, and then the page says so
      }
    }
    for (const key of keys) localStorage.removeItem(key);
  }

  /** @returns {Refused} */
  get #refused() {
    return JSON.parse(localStorage.getItem(this.#refusedKey) ?? '{"reason": "", "writes": []}');
  }

  set #refused(refused) {
    if (refused.writes.length) localStorage.setItem(this.#refusedKey, JSON.stringify(refused));
    else localStorage.removeItem(this.#refusedKey);
    this.#show();
  }

  /** Later edits build on the refused one, so they are held back with it. @param {Write} write @param {string} reason */
  async #onRefused(write, reason) {
    const waiting = this.#outbox.clear();
    for (const comment of waiting.filter(({ body }) => !body.patch)) this.#outbox.push(comment);
    this.#reloading = true;
    this.#store.set({ readOnly: "The saved graph is being fetched. If this lasts, reload the page." });
    // The parser's updates are nobody's work, and it makes new ones after the next edit.
    const lost = [write, ...waiting.filter(({ body }) => body.patch)].filter(({ body }) => !body.by_parser);
    this.#refused = { reason, writes: [...this.#refused.writes, ...lost] };
    const state = await api(this.#urls.graph).catch(() => null);
    if (!state) return;
    this.#reloading = false;
    this.revision = state.revision;
    this.#store.load(state.graph);
    this.#store.set({ readOnly: state.read_only });
    this.#show();
  }

  #retry() {
    const left = [];
    for (const write of this.#refused.writes) {
      const { patch, summary } = write.body;
      if (!patch) this.#outbox.push(write);
      else if (!this.#store.apply(patch, summary)) left.push(write);
    }
    this.#refused = { reason: "What is listed here does not fit the saved graph.", writes: left };
  }

  #discard() {
    this.#refused = { reason: "", writes: [] };
  }

  #show() {
    const { reason, writes } = this.#refused;
    this.#banner.hidden = !writes.length;
    if (!writes.length) {
      if (!this.waiting.length) this.#outbox.show("saved", "Saved");
      return;
    }
    const changes = count(writes.length, "change");
    this.#outbox.show("failed", `${changes} not saved`);
    const shown = this.#reloading ? "What is below is not the saved graph." : "Below is the saved graph.";
    const canRetry = !this.#reloading && !this.#store.readOnly;
    this.#banner.replaceChildren(
      h(
        "div",
        { class: "row" },
        h("p", {}, h("strong", {}, `${changes} not saved. `), `${reason} ${shown}`),
        canRetry && h("button", { class: "small push", onclick: () => this.#retry() }, "Make them again"),
        h("button", { class: "small", disabled: this.#reloading, onclick: () => this.#discard() }, "Discard them"),
      ),
      h("ol", {}, ...writes.map(({ body }) => h("li", {}, body.summary ?? `Comment: ${body.text}`))),
    );
  }
}
