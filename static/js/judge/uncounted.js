/** The answers that the evaluator has given but that do not count. They are named until they are mended or given up. */

import { find, h } from "../lib/dom.js";
import { numberOf } from "./sheet.js";

/** @import { Outbox } from "../lib/outbox.js" */
/** @import { Write } from "../lib/stored-writes.js" */

/** @typedef {{url: string, draft_url: string}} Unfinished A submitted scenario that has a later draft. */

const UNFINISHED = "Your change is unfinished, so what you submitted before counts instead.";

export class Uncounted {
  /** Each one's draft, by the address of its sheet. @type {Map<string, string>} */
  #unfinished = new Map();
  #list = find("#uncounted");
  #outbox;
  #actions;

  /**
   * @param {Outbox} outbox
   * @param {{open: (url: string) => void, discarded: (url: string) => void}} actions
   */
  constructor(outbox, actions) {
    this.#outbox = outbox;
    this.#actions = actions;
  }

  /** @param {Unfinished[]} unfinished As the server has them. */
  reset(unfinished) {
    this.#unfinished = new Map(unfinished.map(({ url, draft_url }) => [url, draft_url]));
    for (const write of this.#outbox.waiting) this.note(write);
  }

  /** @param {Pick<Write, "url" | "method" | "body" | "chain">} write One that has just been made, in any tab. */
  note(write) {
    const { url, method, body, chain } = write;
    if (!chain) return;
    if (method === "PUT" && body.revision > 0) this.#unfinished.set(chain, url);
    else this.#unfinished.delete(chain);
  }

  /** @param {string} url A sheet's. */
  refusedOf(url) {
    return this.#outbox.refused.filter(({ chain }) => chain === url);
  }

  /** @returns {Map<string, string>} The reason for each sheet, by its address. */
  get reasons() {
    const reasons = new Map([...this.#unfinished.keys()].map((url) => [url, UNFINISHED]));
    for (const { chain, refusal } of this.#outbox.refused) if (chain && refusal) reasons.set(chain, refusal);
    return reasons;
  }

  /** @param {string | undefined} onScreen The address of the sheet on screen, which names its own. */
  show(onScreen) {
    const others = [...this.reasons].filter(([url]) => url !== onScreen);
    const lines = others.map(([url, reason]) => this.#line(url, reason));
    this.#list.hidden = !lines.length;
    const isSame = lines.map(({ textContent }) => textContent).join("") === this.#list.textContent;
    if (!isSame) this.#list.replaceChildren(...lines);
  }

  /** @param {string} url */
  discardButton(url) {
    return h("button", { class: "small", onclick: () => this.#discard(url) }, "Discard the change");
  }

  /** @param {string} url @param {string} reason */
  #line(url, reason) {
    const name = h("strong", {}, `Scenario ${numberOf(url)}: your last answers are not counted. `);
    const open = h("button", { class: "small", onclick: () => this.#actions.open(url) }, "Open it");
    return h("li", {}, name, reason, " ", open, " ", this.discardButton(url));
  }

  /** @param {string} url */
  #discard(url) {
    const draft = this.#unfinished.get(url);
    this.#unfinished.delete(url);
    this.#outbox.drop(this.refusedOf(url));
    if (draft) this.#outbox.push({ url: draft, method: "DELETE", body: {}, chain: url });
    this.#actions.discarded(url);
  }
}
