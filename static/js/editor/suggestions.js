/** After each edit, the parser takes the annotator's decisions as given and suggests the rest again. */

import { api } from "../lib/api.js";

/** @import { Link, Patch } from "./graph.js" */
/** @import { Review } from "./review.js" */
/** @import { Saver } from "./saver.js" */
/** @import { Store } from "./store.js" */

/** @typedef {{revision: number, patch: Patch, alternatives: Link[], off: string | null}} Update */

/** @param {Store} store @param {Saver} saver @param {Review} review @param {string} url */
export function suggestAgain(store, saver, review, url) {
  /**
   * The last edit that the parser has answered. It is also asked on opening, when its answer changes no link, so
   * that it has read the dialogue before the first decision.
   * @type {object | null | undefined}
   */
  let answered = null;
  let asking = false;
  let off = false;

  // An undo brings back the suggestions of its time, and to change them would spoil the redo.
  const isDue = () => !off && !asking && !store.readOnly && !store.undone.length && store.lastOnLinks !== answered;

  async function ask() {
    asking = true;
    await saver.outbox.flush(); // the parser reads the saved graph
    const { revision } = saver;
    const step = store.lastOnLinks;
    /** @type {Update | null} Without an answer the suggestions stay as they are, until the next edit. */
    const update = await api(url).catch(() => null);
    asking = false;
    off = Boolean(update?.off);
    if (saver.revision === revision) answered = step;
    const isCurrent = saver.revision === revision && update?.revision === revision && !store.undone.length;
    if (update && isCurrent && !off && !saver.isSealed) {
      review.offer(update.alternatives);
      store.update(update.patch);
    }
    store.set({});
  }

  store.subscribe(() => isDue() && ask());
}
