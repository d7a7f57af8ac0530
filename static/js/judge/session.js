/** An evaluator's way through a study: claiming, prefetching, saving and going back. */

import { ApiError, api, beforeRetry, newKey } from "../lib/api.js";
import { find } from "../lib/dom.js";
import { Outbox } from "../lib/outbox.js";

/** @import { Write } from "../lib/outbox.js" */
/** @import { Scene } from "../viewer/scene.js" */
/** @import { Screen, Work } from "./screen.js" */

/**
 * @typedef {object} Sheet
 * @property {number} number
 * @property {Scene} scene
 * @property {string[]} candidates
 * @property {Work & {revision: number}} work
 * @property {boolean} judged
 * @property {string} skipped
 * @property {string} locked
 * @property {string} draft_url
 * @property {string} submit_url
 * @property {string | null} earlier_url
 * @property {string | null} later_url
 */

export class Session {
  /** @type {Sheet | null} */
  #sheet = null;
  /** @type {Sheet | null} */
  #prefetched = null;
  /** Submitted in this visit, by address, in case the server refuses one. @type {Map<string, Sheet>} */
  #sent = new Map();
  /** What came next, in the reply to the last submission. @type {{onScreen: number | null, reply: any} | null} */
  #offer = null;
  #judged = 0;
  #turn = 0; // goes up whenever the screen moves on, so that a late reply is dropped

  /**
   * @param {Screen} screen
   * @param {{outbox: string, next_url: string, expected: number}} study
   */
  constructor(screen, study) {
    this.screen = screen;
    this.study = study;
    this.outbox = new Outbox(study.outbox, find("#save-state"), {
      onSaved: ({ body }, reply) => {
        if (body.next) this.#offer = { onScreen: body.next.on_screen, reply: reply.next };
      },
      onRefused: (write, error) => this.#refused(write, error),
    });
  }

  /** Show the sheet at an address, or else whatever comes next. @param {string | null} [url] */
  async open(url = null) {
    const turn = ++this.#turn;
    this.#prefetched = null;
    this.screen.offer("Loading…", "Submit", {});
    await this.outbox.flush();
    const reply = await this.#ask(turn, () => (url ? api(url) : this.#next(null)));
    if (!reply) return;
    this.#judged = url ? this.#judged : reply.judged;
    if (url || reply.sheet) this.#show(url ? reply : reply.sheet);
    else {
      this.#sheet = null;
      this.screen.end(reply);
      const last = reply.last_url;
      this.screen.offer("", "Submit", { earlier: last ? () => this.open(last) : undefined });
    }
  }

  /** @param {number | null} onScreen */
  async #next(onScreen) {
    const offer = this.#offer;
    this.#offer = null;
    return offer?.onScreen === onScreen ? offer.reply : api(this.study.next_url, { on_screen: onScreen });
  }

  /**
   * The reply, once the server can be reached. Null if the screen has moved on, or the request is refused.
   * @param {number} turn
   * @param {() => Promise<any>} request
   */
  async #ask(turn, request) {
    let failed = false;
    while (turn === this.#turn) {
      const reply = await request().catch((error) => error);
      if (!(reply instanceof ApiError)) {
        if (failed && !this.outbox.pending.length) this.outbox.show("saved", "Saved");
        return turn === this.#turn ? reply : null;
      }
      failed = true;
      if (!this.outbox.pending.length) this.outbox.showError(reply, "");
      if (!reply.isPassing) break;
      await beforeRetry();
    }
    return null;
  }

  /** @param {Sheet} sheet */
  #show(sheet) {
    const turn = ++this.#turn;
    const answered = sheet.work.revision > 0;
    this.#sheet = sheet;
    this.#prefetched = this.#offer = null;
    this.screen.show(sheet, sheet.work, Boolean(sheet.locked));
    this.screen.warn(sheet.locked || (sheet.skipped && `You skipped this scenario: ${sheet.skipped}`));
    const total = Math.max(this.study.expected, this.#judged);
    this.screen.offer(
      `Scenario ${sheet.number} · ${this.#judged} of ${total} judged`,
      answered ? "Save changes" : "Submit",
      {
        earlier: sheet.earlier_url ? () => this.open(sheet.earlier_url) : undefined,
        later: answered || sheet.later_url || sheet.locked ? () => this.open(sheet.later_url) : undefined,
        ...(!sheet.locked && {
          submit: () => this.screen.candidates.check() && this.#submit(sheet, null),
          skip: (/** @type {string} */ reason) => this.#submit(sheet, reason),
          change: () => this.#saveDraft(sheet),
        }),
      },
    );
    if (!answered && !sheet.locked) this.#prefetch(sheet, turn);
  }

  /** It waits for the saves, since the server must know what is finished. @param {Sheet} sheet @param {number} turn */
  async #prefetch(sheet, turn) {
    await this.outbox.flush();
    const reply = await this.#ask(turn, () => this.#next(sheet.number));
    if (reply) this.#prefetched = reply.sheet;
  }

  /** @param {Sheet} sheet */
  #saveDraft(sheet) {
    const body = { ...this.screen.work, revision: sheet.work.revision };
    this.outbox.push({ url: sheet.draft_url, body, method: "PUT" }, ({ url }) => url === sheet.draft_url);
  }

  /** @param {Sheet} sheet @param {string | null} skip */
  #submit(sheet, skip) {
    const next = { on_screen: this.#prefetched?.number ?? null };
    const body = { ...this.screen.work, revision: sheet.work.revision, key: newKey(), skip, next };
    this.#sent.set(sheet.submit_url, sheet);
    this.outbox.push({ url: sheet.submit_url, body });
    this.#judged += Number(!skip) - Number(sheet.judged);
    if (this.#prefetched) this.#show(this.#prefetched);
    else this.open();
  }

  /** The answers come back to the screen with the cause, so none is dropped unseen. @param {Write} write @param {ApiError} error */
  #refused({ url, body }, error) {
    const sheet = this.#sent.get(url);
    if (sheet) {
      this.#judged -= Number(!body.skip) - Number(sheet.judged);
      this.#show({ ...sheet, work: body, later_url: null });
      const position = `Scenario ${sheet.number}`;
      this.screen.offer(position, "Go on", { submit: () => this.open(), later: () => this.open() });
    }
    if (sheet || url === this.#sheet?.draft_url) this.screen.warn(`These answers were not counted. ${error.message}`);
    else this.outbox.showError(error, "An earlier answer was not counted. ");
  }
}
