/** Where labels go when units are split or merged. */

import { isUnsettled, labelKey, signature } from "./graph.js";

/** @import { Label, Unit } from "./graph.js" */
/** @import { Scheme } from "./scheme.js" */

/** @param {string} text */
const lengthOf = (text) => [...text].length;

/** A decision that was made about other words is one to look at again. @param {Label} label @returns {Label} */
function inDoubt(label) {
  const { unit, criterion, value } = label;
  return isUnsettled(label) ? label : { unit, criterion, value, origin: "suggested" };
}

/** Labels that have come to say the same are one, and a decision outranks what is undecided. @param {Label[]} labels */
function distinct(labels) {
  /** @type {Map<string, Label>} */
  const kept = new Map();
  for (const label of labels) {
    const key = labelKey(label);
    const twin = kept.get(key);
    if (!twin || (isUnsettled(twin) && !isUnsettled(label))) kept.set(key, label);
    else if (twin.origin === "disputed" && label.origin === "disputed") {
      kept.set(key, { ...twin, drawn_by: [...new Set([...(twin.drawn_by ?? []), ...(label.drawn_by ?? [])])].sort() });
    }
  }
  return [...kept.values()];
}

/**
 * What a part of the unit has of a span, without white space at its ends.
 * @param {Label} span
 * @param {Unit} part
 * @param {number} offset Where the part starts in the whole.
 * @returns {Label[]}
 */
function clipped(span, part, offset) {
  const points = [...part.text];
  let [start, end] = (span.words ?? [0, 0]).map((at) => Math.max(0, Math.min(points.length, at - offset)));
  while (start < end && !points[start].trim()) start += 1;
  while (start < end && !points[end - 1].trim()) end -= 1;
  return start < end ? [{ ...span, unit: part.id, words: [start, end] }] : [];
}

/** @param {Label[]} labels Of the whole. @param {Unit} whole @param {Unit} first @param {Unit} second */
export function splitLabels(labels, whole, first, second) {
  const lead = lengthOf(whole.text) - lengthOf(whole.text.trimStart());
  const onset = lengthOf(whole.text.trimEnd()) - lengthOf(second.text);
  const parts = labels.flatMap((label) =>
    label.words
      ? [...clipped(label, first, lead), ...clipped(label, second, onset)]
      : [label, inDoubt({ ...label, unit: second.id })],
  );
  return distinct(parts);
}

/** A span that the boundary cut in two is one again. @param {Label[]} before @param {Label[]} after @param {number} end @param {number} onset */
function mended(before, after, end, onset) {
  /** @param {Label} span */
  const apartFromWords = (span) => signature({ ...span, words: null });
  const rest = new Set(after);
  const spans = before.map((head) => {
    const isTail = (/** @type {Label} */ span) =>
      span.words?.[0] === onset && apartFromWords(span) === apartFromWords(head);
    const tail = head.words?.[1] === end ? [...rest].find(isTail) : undefined;
    if (!head.words || !tail?.words) return head;
    rest.delete(tail);
    return { ...head, words: /** @type {[number, number]} */ ([head.words[0], tail.words[1]]) };
  });
  return [...spans, ...rest];
}

/**
 * @param {Scheme} scheme
 * @param {Label[]} labels Of both units.
 * @param {Unit} first
 * @param {Unit} second
 * @param {Unit} whole Its text starts with the first's and ends with the second's.
 */
export function joinLabels(scheme, labels, first, second, whole) {
  const onset = lengthOf(whole.text) - lengthOf(second.text);
  const own = labels.filter(({ unit }) => unit === first.id);
  /** @type {Label[]} */
  const gained = labels
    .filter(({ unit }) => unit === second.id)
    .map(({ words, ...label }) => ({
      ...label,
      unit: first.id,
      ...(words && { words: [words[0] + onset, words[1] + onset] }),
    }));
  /** @param {Label[]} others @param {Label} label */
  const rivals = (others, label) =>
    scheme.isSole(label) ? others.filter(({ criterion }) => criterion === label.criterion) : [];
  const before = own.map((label) => {
    const others = rivals(gained, label);
    const twin = others.find(({ value }) => value === label.value);
    if (!others.length || label.origin === "disputed") return label;
    if (!twin) return inDoubt(label);
    return isUnsettled(label) && !isUnsettled(twin) ? twin : label;
  });
  const after = gained.filter((label) => !rivals(own, label).length);
  const isOneStretch = (whole.spans?.length ?? 0) < (first.spans?.length ?? 0) + (second.spans?.length ?? 0);
  const all = isOneStretch ? mended(before, after, lengthOf(first.text), onset) : [...before, ...after];
  return scheme.applicable(distinct(all));
}
