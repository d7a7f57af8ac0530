/** An evaluator's way through a study: claiming, prefetching, saving and going back. */

import { ApiError, api, beforeRetry, newKey } from "../lib/api.js";
import { takeOldWrites } from "../lib/old-writes.js";
import { outboxOf } from "../lib/outbox.js";
import { showSaveState } from "../lib/save-state.js";
import { count } from "../lib/words.js";
import { follow, isBlank, isSubmission } from "./sheet.js";
import { Uncounted } from "./uncounted.js";

/** @import { News, NewWrite } from "../lib/outbox.js" */
/** @import { Write } from "../lib/stored-writes.js" */
/** @import { Screen } from "./screen.js" */
/** @import { Sheet } from "./sheet.js" */
/** @import { Unfinished } from "./uncounted.js" */

/** Typing is saved at each pause, or a changed comment would make a revision for each letter. */
const TYPING_PAUSE_MS = 1000;

/** @param {NewWrite} write Format version 1 did not say which sheet a write belongs to. */
function withChain(write) {
  const body = { ...write.body, next: undefined };
  return { ...write, body, chain: /^.*\/sheets\/\d+\//.exec(write.url)?.[0] };
}

export class Session {
  /** @type {Sheet | null} Null while the screen loads, and at an ending. */
  #sheet = null;
  /** @type {Sheet | null} */
  #prefetched = null;
  /** What came next, in the reply to the last submission. @type {{onScreen: number | null, reply: any} | null} */
  #offer = null;
  /** @type {ApiError | null} Why the screen cannot get what it has asked for. */
  #trouble = null;
  #judged = 0;
  #turn = 0; // goes up whenever the screen moves on, so that a late reply is dropped
  #uncounted;

  /**
   * @param {Screen} screen
   * @param {{outbox: string, next_url: string, leave_url: string, expected: number, unfinished: Unfinished[]}} study
   */
  constructor(screen, study) {
    this.screen = screen;
    this.study = study;
    this.outbox = outboxOf(study.outbox);
    this.outbox.adopt(takeOldWrites(study.outbox).map(withChain));
    this.#uncounted = new Uncounted(this.outbox, {
      open: (url) => this.#moveOn(() => this.open(url)),
      discarded: (url) => (url === this.#sheet?.url ? this.open(url) : this.#showState()),
    });
    this.#uncounted.reset(study.unfinished);
    this.outbox.subscribe((news) => this.#hear(news));
  }

  /** Show the sheet at an address, or else whatever comes next. @param {string | null} [url] */
  open(url = null) {
    return this.#load(async () => (url ? { sheet: await api(url) } : this.#next(null)));
  }

  /** @param {() => Promise<any>} request It gives a sheet or an ending, as the API's `Next` does. */
  async #load(request) {
    const turn = ++this.#turn;
    this.#sheet = null;
    this.#prefetched = null;
    this.screen.wait();
    this.#showState();
    const reply = await this.#ask(turn, request);
    if (!reply) return;
    if (reply.sheet) return this.#show(reply.sheet);
    this.#uncounted.reset(reply.unfinished);
    this.screen.end(reply);
    this.screen.offer("", "Submit", { earlier: reply.last_url ? () => this.open(reply.last_url) : undefined });
    this.#showState();
  }

  /** @param {number | null} onScreen */
  async #next(onScreen) {
    const offer = this.#offer;
    this.#offer = null;
    return offer?.onScreen === onScreen ? offer.reply : api(this.study.next_url, { on_screen: onScreen });
  }

  /**
   * The reply, once the server has all that waits and can be reached. Null if the screen has moved on, or the
   * request is refused.
   * @param {number} turn
   * @param {() => Promise<any>} request
   */
  async #ask(turn, request) {
    while (true) {
      await this.outbox.flush();
      if (turn !== this.#turn) return null;
      const reply = await request().catch((error) => error);
      if (turn !== this.#turn) return null;
      if (!(reply instanceof ApiError)) {
        this.#trouble = null;
        this.#judged = reply.judged ?? this.#judged;
        return reply;
      }
      if (!reply.isPassing) return this.#stop(reply);
      this.#trouble = reply;
      this.#showState();
      await beforeRetry();
    }
  }

  /** @param {ApiError} error */
  #stop(error) {
    this.#sheet = null;
    this.#trouble = null;
    const isShutOut = error.status === 403 || error.status === 404;
    this.screen.end({ ending: isShutOut ? "removed" : "stopped", judged: 0, cause: error.message });
    this.screen.offer("", "Submit", {});
    this.#showState();
    return null;
  }

  /** @param {Sheet} sheet */
  #show(sheet) {
    const turn = ++this.#turn;
    this.#sheet = sheet;
    this.#prefetched = null;
    this.#offer = null;
    this.#trouble = null;
    this.#uncounted.meet(sheet);
    const unsaved = this.outbox.writes.filter(({ chain, body }) => chain === sheet.url && body.answers);
    for (const write of unsaved) follow(sheet, write);
    this.screen.show(sheet, sheet.work, Boolean(sheet.locked));
    this.#showState();
    if (!sheet.work.revision && !sheet.locked) this.#prefetch(sheet, turn);
  }

  /** @param {Sheet} sheet @param {number} turn */
  async #prefetch(sheet, turn) {
    const reply = await this.#ask(turn, () => this.#next(sheet.number));
    if (!reply) return;
    // Their part has just ended, so the scenario on screen could not count.
    if (reply.ending === "failed_controls") return this.open();
    this.#prefetched = reply.sheet;
    if (reply.sheet) this.screen.expect(reply.sheet);
    this.#showState();
  }

  #showState() {
    const sheet = this.#sheet;
    const { reasons } = this.#uncounted;
    this.#uncounted.show(sheet?.url);
    this.screen.setOutstanding({ uncounted: reasons.size > 0, waiting: this.outbox.waiting.length > 0 });
    showSaveState(this.outbox, {
      trouble: this.#trouble,
      missing: reasons.size ? `${count(reasons.size, "scenario")} not counted` : "",
      draft: sheet?.drafted && !sheet.locked,
    });
    if (sheet) this.#showControls(sheet, reasons.get(sheet.url));
  }

  /** @param {Sheet} sheet @param {string | undefined} reason Why its answers are not counted. */
  #showControls(sheet, reason) {
    const { screen } = this;
    const isOver = sheet.work.revision > 0 || Boolean(sheet.locked);
    if (reason) screen.warn(this.#whyUncounted(sheet, reason), this.#uncounted.discardButton(sheet.url));
    else screen.warn(sheet.locked || (sheet.skipped && `You skipped this scenario: ${sheet.skipped}`));
    // More can come free than was expected, and the count must not look complete while one is to do.
    const total = Math.max(this.study.expected, this.#judged + Number(!isOver));
    const position = `Scenario ${sheet.number} · ${this.#judged} of ${total} judged`;
    const isDue = !sheet.locked && (sheet.drafted || !isOver);
    const submit = () => screen.candidates.check() && this.#submitAndGoOn(sheet, null);
    screen.offer(position, isDue ? "Submit" : "Go on", {
      submit: isDue ? submit : () => this.open(),
      earlier: sheet.earlier_url ? () => this.#moveOn(() => this.open(sheet.earlier_url)) : undefined,
      later: isOver || sheet.later_url ? () => this.#moveOn(() => this.open(sheet.later_url)) : undefined,
      leave: () => this.#moveOn(() => this.#load(() => api(this.study.leave_url, {}))),
      skip: sheet.locked ? undefined : (why) => this.#sheet === sheet && this.#submitAndGoOn(sheet, why),
      change: sheet.locked ? undefined : (isTyping) => this.#change(sheet, isTyping),
    });
  }

  /** @param {Sheet} sheet @param {string} reason */
  #whyUncounted({ url, locked }, reason) {
    const isRefused = this.#uncounted.refusedOf(url).length > 0;
    const advice = locked || (isRefused ? "Submit them to try again." : "");
    return `These answers are not counted. ${reason} ${reason.includes(advice) ? "" : `${advice} `}`;
  }

  /** Leaving a scenario submits it, if it is fully answered. @param {() => void} go */
  #moveOn(go) {
    const sheet = this.#sheet;
    const isReady = sheet?.drafted && !sheet.locked && this.screen.candidates.isComplete;
    if (isReady && !this.#uncounted.refusedOf(sheet.url).length) this.#write(sheet, { skip: null });
    go();
  }

  /** A change to what was submitted is submitted at once, so that it counts however the page is left. @param {Sheet} sheet @param {boolean} isTyping */
  #change(sheet, isTyping) {
    const options = { delay: isTyping ? TYPING_PAUSE_MS : 0 };
    if (sheet.skipped && isBlank(this.screen.work)) this.#write(sheet, { skip: sheet.skipped }, options);
    else if (sheet.work.revision && this.screen.candidates.isComplete) this.#write(sheet, { skip: null }, options);
    else this.#write(sheet, null, options);
  }

  /** @param {Sheet} sheet @param {string | null} skip */
  #submitAndGoOn(sheet, skip) {
    const ahead = this.#prefetched;
    this.#write(sheet, { skip }, { extra: { next: { on_screen: ahead?.number ?? null } } });
    if (ahead) this.#show(ahead);
    else this.open();
  }

  /**
   * Save what is on screen.
   * @param {Sheet} sheet
   * @param {{skip: string | null} | null} submission Null for a draft.
   * @param {{delay?: number, extra?: object}} [options]
   */
  #write(sheet, submission, options) {
    const isNeedless = (/** @type {Write} */ last) =>
      last.chain === sheet.url && last.method !== "DELETE" && (Boolean(submission) || !isSubmission(last));
    const { revision } = this.outbox.takeBack(isNeedless)?.body ?? sheet.work;
    const body = { ...this.screen.work, revision };
    const write = submission
      ? { url: sheet.submit_url, body: { ...body, ...submission, key: newKey() }, chain: sheet.url }
      : { url: sheet.draft_url, method: "PUT", body, chain: sheet.url };
    const refused = this.#uncounted.refusedOf(sheet.url);
    this.#offer = null;
    this.#follow(sheet, write);
    this.#uncounted.note(write);
    this.outbox.push(write, options);
    if (refused.length) this.outbox.drop(refused);
  }

  /** @param {Sheet} sheet @param {NewWrite} write */
  #follow(sheet, write) {
    const wasJudged = sheet.judged;
    follow(sheet, write);
    this.#judged += Number(sheet.judged) - Number(wasJudged);
  }

  /** @param {News} news */
  #hear({ saved, reply, foreign, refused, dropped }) {
    const sheet = this.#sheet;
    if (saved?.body.next) this.#offer = { onScreen: saved.body.next.on_screen, reply: reply.next };
    if (foreign) this.#uncounted.note(foreign);
    // That the practice round was done, or a draft given up, is not worth asking anyone about.
    if (refused && !refused.body.answers) return this.outbox.drop([refused]);
    const about = (foreign ?? refused ?? dropped)?.chain;
    if (about) this.#offer = null;
    if (about === this.#prefetched?.url) this.#prefetched = null;
    if (sheet && about === sheet.url) {
      if (foreign?.body.answers) this.#mirror(sheet, foreign);
      else if (!dropped || !this.outbox.waiting.length) this.open(sheet.url);
    }
    this.#showState();
  }

  /** Every tab that has a scenario on screen shows its latest answers. @param {Sheet} sheet @param {Write} write */
  #mirror(sheet, write) {
    this.#follow(sheet, write);
    this.screen.showWork(sheet, sheet.work, Boolean(sheet.locked));
  }
}
