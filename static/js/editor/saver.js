/** Autosave. It keeps the graph on screen equal to the server's, with the waiting edits of all the person's tabs. */

import { ApiError, api, beforeRetry, newKey } from "../lib/api.js";
import { Clock } from "../lib/clock.js";
import { takeOldWrites } from "../lib/old-writes.js";
import { outboxOf } from "../lib/outbox.js";
import { showSaveState } from "../lib/save-state.js";
import { count } from "../lib/words.js";
import { applyPatch, diff, isEmpty, Refusal } from "./graph.js";
import { Unsaved } from "./unsaved.js";

/** @import { News } from "../lib/outbox.js" */
/** @import { Write } from "../lib/stored-writes.js" */
/** @import { Edit, Graph } from "./graph.js" */
/** @import { Store } from "./store.js" */

/** @typedef {{revision: number, graph: Graph, read_only: string | null}} State */

const LONGEST_PAUSE_S = 30;
const EDITS = "edits";
const FETCHING = "The saved graph is being fetched.";
const SHUT_OUT = "You can no longer open this graph. Ask a manager of the project why.";

export class Saver {
  /** Counts the times that the graph on screen was replaced by a different one from the server. */
  replacements = 0;
  /** Whether the person is handing in what they see. Until they edit again, the parser must leave it alone. */
  isSealed = false;
  #store;
  #urls;
  #unsaved;
  #clock = new Clock(LONGEST_PAUSE_S, ["keydown", "pointerdown", "wheel"]);
  /** Whether the screen holds edits that the server will not take, so that nothing may build on them. */
  #adrift = false;
  /** @type {Promise<void> | null} */
  #catchingUp = null;
  /** @type {ApiError | null} */
  #trouble = null;

  /**
   * @param {Store} store
   * @param {{state: State, storage: string, suggestionsUrl: string | null, urls: {graph: string, revisions: string}}} page
   */
  constructor(store, { state, storage, suggestionsUrl, urls }) {
    this.#store = store;
    this.#urls = urls;
    /** That of the store's graph. It runs ahead of the server's while edits wait. */
    this.revision = state.revision;
    this.outbox = outboxOf(storage);
    this.#unsaved = new Unsaved(store, this.outbox, Boolean(suggestionsUrl));
    this.outbox.adopt(takeOldWrites(storage).map((write) => ({ ...write, chain: write.body.patch && EDITS })));
    for (const write of this.outbox.waiting) this.#follow(write);
    this.outbox.subscribe((news) => this.#hear(news));
    store.onEdit = (edit) => this.#save(edit);
    document.addEventListener("visibilitychange", () => document.hidden || this.catchUp());
    this.catchUp();
    this.#show();
  }

  /** Resolves once nothing waits, and the screen shows the graph that the server holds. */
  catchUp() {
    this.#catchingUp ??= this.#fetchUntilCurrent();
    return this.#catchingUp;
  }

  /** @param {Edit} edit */
  #save(edit) {
    const seconds = edit.by_parser ? 0 : this.#clock.seconds;
    if (!edit.by_parser) {
      this.#clock.restart();
      this.isSealed = false;
    }
    const body = { key: newKey(), base: this.revision, seconds, ...edit };
    this.revision += 1;
    this.outbox.push({ url: this.#urls.revisions, body, chain: EDITS });
  }

  /** Show an edit of another tab, or of an earlier visit, as made. False if it builds on another graph. @param {Write} write */
  #follow({ body }) {
    if (!body.patch) return true;
    if (body.base !== this.revision) return false;
    try {
      this.#store.load(applyPatch(this.#store.graph, body.patch));
    } catch (error) {
      if (error instanceof Refusal) return false;
      throw error;
    }
    this.revision += 1;
    return true;
  }

  /** @param {News} news */
  #hear({ foreign, refused }) {
    if (refused?.body.patch) {
      this.#adrift = true;
      this.#store.set({ readOnly: FETCHING });
      this.catchUp();
    } else if (foreign && !this.#follow(foreign)) this.catchUp();
    this.#show();
  }

  async #fetchUntilCurrent() {
    while (!(await this.#tryToCatchUp())) {
      this.#show();
      if (this.#trouble) await beforeRetry();
    }
    this.#catchingUp = null;
    this.#adrift = false;
    this.#unsaved.dropWhatIsMade();
    this.#show();
  }

  async #tryToCatchUp() {
    await this.outbox.flush();
    const { graph } = this.#store;
    const refusals = this.outbox.refused.length;
    /** @type {State | ApiError} */
    const state = await api(this.#urls.graph).catch((error) => error);
    this.#trouble = state instanceof ApiError && state.isPassing ? state : null;
    const isOvertaken =
      graph !== this.#store.graph || this.outbox.waiting.length > 0 || this.outbox.refused.length > refusals;
    if (this.#trouble || isOvertaken) return false;
    if (state instanceof ApiError) {
      this.#store.set({ readOnly: SHUT_OUT });
      return true;
    }
    if (!isEmpty(diff(graph, state.graph))) {
      this.replacements += 1;
      this.#store.load(state.graph);
    }
    this.revision = state.revision;
    if (this.#store.readOnly !== state.read_only) this.#store.set({ readOnly: state.read_only });
    return true;
  }

  #show() {
    const missing = this.#unsaved.show({ isCurrent: !this.#adrift && this.#store.readOnly !== SHUT_OUT });
    showSaveState(this.outbox, {
      trouble: this.#trouble,
      missing: missing ? `${count(missing, "change")} not saved` : "",
    });
  }
}
