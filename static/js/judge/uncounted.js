/** The answers that the evaluator has given but that do not count. They are named until they are mended or given up. */

import { find, h } from "../lib/dom.js";
import { GONE } from "../lib/outbox.js";
import { isBlank, numberOf } from "./sheet.js";

/** @import { Outbox } from "../lib/outbox.js" */
/** @import { Write } from "../lib/stored-writes.js" */
/** @import { Sheet } from "./sheet.js" */

/**
 * @typedef {object} Unfinished A draft that changes a submitted scenario, or that can no longer be submitted.
 * @property {string} url
 * @property {string} draft_url
 * @property {string} locked Why first answers can no longer be submitted. Empty for a change.
 */

const UNFINISHED = "Your change is unfinished, so what you submitted before counts instead.";
const SHUT_OUT = "You can no longer open this study.";

/** @param {Unfinished} draft */
const whyUnfinished = ({ locked }) => (locked ? `You had not submitted them. ${locked}` : UNFINISHED);

/** @param {string} refusal It is quoted, since it may have ceased to be true. */
const whyRefused = (refusal) => (refusal === GONE ? SHUT_OUT : `They were refused at the time: “${refusal}”`);

export class Uncounted {
  /** By the address of the sheet. @type {Map<string, Unfinished>} */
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
    this.#unfinished = new Map(unfinished.map((each) => [each.url, each]));
    for (const write of this.#outbox.waiting) this.note(write);
  }

  /** @param {Pick<Write, "url" | "method" | "body" | "chain">} write One that has just been made, in any tab. */
  note(write) {
    const { url, method, body, chain } = write;
    if (!chain) return;
    if (method === "PUT" && body.revision > 0) this.#unfinished.set(chain, { url: chain, draft_url: url, locked: "" });
    else this.#unfinished.delete(chain);
  }

  /** @param {Sheet} sheet As the server has just sent it. A scenario can be lost, or come free, at any time. */
  meet({ url, draft_url, work, drafted, locked }) {
    const isUnfinished = drafted && (work.revision > 0 || (locked && !isBlank(work)));
    if (isUnfinished) this.#unfinished.set(url, { url, draft_url, locked: work.revision ? "" : locked });
    else this.#unfinished.delete(url);
    for (const write of this.#outbox.waiting) this.note(write);
  }

  /** @param {string} url A sheet's. */
  refusedOf(url) {
    return this.#outbox.refused.filter(({ chain }) => chain === url);
  }

  /** @returns {Map<string, string>} The reason for each sheet, by its address. */
  get reasons() {
    const reasons = new Map([...this.#unfinished].map(([url, draft]) => [url, whyUnfinished(draft)]));
    for (const { chain, refusal } of this.#outbox.refused)
      if (chain && refusal) reasons.set(chain, whyRefused(refusal));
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
    // The second click of a double click would fall on the line that has moved up.
    const onclick = (/** @type {MouseEvent} */ { detail }) => detail < 2 && this.#discard(url);
    return h("button", { class: "small", onclick }, "Discard the change");
  }

  /** @param {string} url @param {string} reason */
  #line(url, reason) {
    const name = h("strong", {}, `Scenario ${numberOf(url)}: your last answers are not counted. `);
    const open = h("button", { class: "small", onclick: () => this.#actions.open(url) }, "Open it");
    return h("li", {}, name, reason, " ", reason !== SHUT_OUT && open, " ", this.discardButton(url));
  }

  /** @param {string} url */
  #discard(url) {
    const draft = this.#unfinished.get(url);
    this.#unfinished.delete(url);
    this.#outbox.drop(this.refusedOf(url));
    if (draft) this.#outbox.push({ url: draft.draft_url, method: "DELETE", body: {}, chain: url });
    this.#actions.discarded(url);
  }
}
