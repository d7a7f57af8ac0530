/** A text with its spans underlined. Each span ends in its number, so that overlapping ones can be told apart. */

import { h } from "../lib/dom.js";
import { overlap } from "./spans.js";

/** @import { Span, Stretch } from "./spans.js" */

/**
 * @param {string} text
 * @param {Span[]} spans
 * @param {Stretch[]} [words] Each gets elements of its own.
 * @returns {HTMLElement[]} The pieces, each with its `data-start`.
 */
export function markedText(text, spans, words = []) {
  const points = [...text];
  const ends = [...spans, ...words].flatMap(({ start, end }) => [start, end]);
  const cuts = [...new Set([0, ...ends, points.length])].sort((a, b) => a - b);
  return cuts.slice(1).map((end, index) => {
    const start = cuts[index];
    const over = spans.filter((span) => overlap(span, { start, end }));
    const numbers = spans.flatMap((span, number) => (span.end === end ? number + 1 : []));
    const attributes = {
      "data-start": start,
      "data-ends": numbers.join(",") || null,
      class: over.length > 1 && "overlapped",
      title: over.map(({ label }) => label).join(", ") || null,
    };
    return h(over.length ? "mark" : "span", attributes, points.slice(start, end).join(""));
  });
}
