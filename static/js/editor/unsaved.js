/** The edits and comments that the server refused. They are listed until the person makes them again or gives them up. */

import { isolate } from "../lib/direction.js";
import { find, h } from "../lib/dom.js";
import { discard } from "../lib/outbox.js";
import { count } from "../lib/words.js";
import { isEmpty, Refusal } from "./graph.js";
import { madeAlready, remake } from "./remaking.js";

/** @import { Outbox } from "../lib/outbox.js" */
/** @import { Write } from "../lib/stored-writes.js" */
/** @import { Patch } from "./graph.js" */
/** @import { Store } from "./store.js" */

export class Unsaved {
  #store;
  #outbox;
  #live;
  #banner = find("#unsaved");
  /** What the banner shows, so that it is not rebuilt under the pointer. */
  #shown = "";
  /** The ids of the writes that were tried again and did not fit. @type {Set<string>} */
  #misfits = new Set();

  /** @param {Store} store @param {Outbox} outbox @param {boolean} live Whether a parser updates the suggestions. */
  constructor(store, outbox, live) {
    this.#store = store;
    this.#outbox = outbox;
    this.#live = live;
  }

  /** The parser's updates are nobody's work, and it makes new ones after the next edit. */
  get writes() {
    return this.#outbox.refused.filter(({ body }) => !body.by_parser);
  }

  /** Call it when the screen shows the saved graph. */
  dropWhatIsMade() {
    const updates = this.#outbox.refused.filter(({ body }) => body.by_parser);
    if (updates.length) this.#outbox.drop(updates);
    const edits = this.writes.filter(({ body }) => body.patch);
    const patches = edits.map(({ body }) => body.patch);
    for (const { indices, patch } of madeAlready(this.#store.graph, patches, this.#store.scheme)) {
      this.#saveRejections(patch);
      this.#outbox.drop(indices.map((index) => edits[index]));
    }
  }

  /** @param {{isCurrent: boolean}} screen Whether it shows the saved graph. @returns {number} How many are listed. */
  show({ isCurrent }) {
    const { writes } = this;
    const { readOnly } = this.#store;
    const shown = JSON.stringify([writes.map(({ id }) => id), isCurrent, readOnly, this.#misfits.size]);
    this.#banner.hidden = !writes.length;
    if (writes.length && shown !== this.#shown) this.#banner.replaceChildren(...this.#content(writes, isCurrent));
    this.#shown = shown;
    return writes.length;
  }

  /** @param {Write[]} writes @param {boolean} isCurrent */
  #content(writes, isCurrent) {
    const { readOnly } = this.#store;
    const haveAllFailed = writes.every(({ id }) => this.#misfits.has(id));
    const refusal = haveAllFailed ? "What is listed here does not fit the saved graph." : writes.at(-1)?.refusal;
    const below = isCurrent ? "Below is the saved graph." : "What is below is not the saved graph.";
    const headline = h("strong", {}, `${count(writes.length, "change")} not saved. `);
    return [
      h(
        "div",
        { class: "row" },
        h("p", {}, headline, `${readOnly ?? refusal} ${below}`),
        !readOnly && h("button", { class: "small", onclick: () => this.#makeAgain() }, "Make them again"),
        h("button", { class: "small", onclick: () => discard(this.#outbox, writes, writes.length) }, "Discard them"),
      ),
      h(
        "ol",
        { tabindex: 0 },
        ...writes.map(({ body }) => h("li", {}, body.summary ?? `Comment: ${isolate(body.text)}`)),
      ),
    ];
  }

  /**
   * A suggestion that the person rejected may be missing only because the parser withdrew it. It would come
   * back unless the rejection is saved.
   * @param {Patch} patch One that the graph already shows.
   */
  #saveRejections({ remove = {} }) {
    const store = this.#store;
    if (!this.#live || store.readOnly || remove.units?.length || remove.groups?.length) return;
    for (const link of remove.links ?? []) {
      const isLinked = store.outline.into(link.target).some(({ source }) => source === link.source);
      if (link.origin !== "suggested" || isLinked) continue;
      this.#remake({ remove: { links: [link] } }, `Rejected ${store.outline.describe(link)}`);
    }
  }

  #makeAgain() {
    const done = [];
    for (const write of this.writes) {
      const { url, body } = write;
      if (!body.patch) this.#outbox.push({ url, body });
      if (!body.patch || this.#remake(body.patch, body.summary)) done.push(write);
      else this.#misfits.add(write.id);
    }
    this.#outbox.drop(done);
  }

  /** @param {Patch} old @param {string} summary Whether the graph now holds the edit. */
  #remake(old, summary) {
    try {
      const { update, patch } = remake(this.#store.graph, old, this.#live, this.#store.scheme);
      if (isEmpty(patch)) return true;
      this.#store.makeWay(update);
      return this.#store.apply(patch, summary);
    } catch (error) {
      if (error instanceof Refusal) return false;
      throw error;
    }
  }
}
