/** The column of candidates by itself, for a manager to try a rubric on. It takes no keys and no focus. */

import { h } from "../lib/dom.js";
import { Candidates } from "./candidates.js";

/**
 * The page links `judge-cards.css` and `judge-spans.css`.
 * @param {import("./rubric.js").Criterion[]} criteria
 * @param {string[]} texts
 * @param {{pairs?: boolean}} [options]
 */
export function sampleCards(criteria, texts, { pairs = false } = {}) {
  const list = h("div", { class: "candidates" });
  const shown = texts.map((text) => ({ text }));
  const blank = texts.map(() => ({}));
  new Candidates(list, criteria, { pairs }).show(shown, blank, false);
  return list;
}
