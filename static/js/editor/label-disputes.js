/** The disputes about one unit's labels. */

import { append } from "../lib/collections.js";

/** @import { Label } from "./graph.js" */
/** @import { Outline } from "./outline.js" */

/** @param {{drawn_by?: string[]}[]} things Whether different people drew them. */
export const areRivals = (things) => new Set(things.map((thing) => String(thing.drawn_by))).size > 1;

/** @param {Label[]} spans In order of their starts. Those that overlap, even by way of a third, go together. */
function overlapping(spans) {
  /** @type {Label[][]} */
  const heaps = [];
  let reach = 0;
  for (const span of spans) {
    const [start, end] = span.words ?? [0, 0];
    if (start >= reach) heaps.push([]);
    heaps[heaps.length - 1].push(span);
    reach = Math.max(reach, end);
  }
  return heaps;
}

/**
 * A question with one answer is one dispute, and so are rival spans on the same words. Each option of a
 * multiple choice is its own.
 * @param {Outline} outline
 * @param {string} unit
 * @returns {Label[][]} In the order of the questions, so that a condition is settled before what depends on it.
 */
export function labelDisputes(outline, unit) {
  /** @type {Map<string, Label[]>} */
  const questions = new Map();
  for (const label of outline.labelsOf(unit))
    if (label.origin === "disputed") append(questions, label.criterion, label);
  /** @param {Label[]} labels */
  const singly = (labels) => labels.map((label) => [label]);
  return [...questions.values()].flatMap((labels) => {
    if (outline.scheme.isSole(labels[0])) return [labels];
    if (!labels[0].words) return singly(labels);
    return overlapping(labels).flatMap((heap) => (areRivals(heap) ? [heap] : singly(heap)));
  });
}
