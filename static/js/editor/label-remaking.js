/** Making an edit of labels again, on a graph that has moved on since. */

import { append } from "../lib/collections.js";
import { isUnsettled, labelKey } from "./graph.js";

/** @import { Label, Patch } from "./graph.js" */
/** @import { Scheme } from "./scheme.js" */

/** @param {Scheme} scheme @param {Label} label The same for a label and for all that it could be changed into. */
export function subjectOf(scheme, label) {
  const { unit, criterion, words, value } = label;
  return JSON.stringify([unit, criterion, words ?? (scheme.isSole(label) ? null : value)]);
}

/**
 * @param {Scheme} scheme
 * @param {Label[]} held
 * @param {Patch} patch
 * @returns {Label[] | null} The labels after the edit, or null if it contradicts another decision.
 */
export function relabelled(scheme, held, { remove = {}, add = {} }) {
  const [gone, added] = [remove.labels ?? [], add.labels ?? []];
  const [goneKeys, addedKeys, heldKeys] = [gone, added, held].map((labels) => new Set(labels.map(labelKey)));
  const missing = gone.filter((label) => !heldKeys.has(labelKey(label)));
  const contested = [...missing, ...added.filter((label) => scheme.isSole(label))];
  const subjects = new Set(contested.map((label) => subjectOf(scheme, label)));
  /** @type {Map<string, Label>} */
  const labels = new Map();
  for (const label of held) {
    const key = labelKey(label);
    const isRival = !goneKeys.has(key) && !addedKeys.has(key) && subjects.has(subjectOf(scheme, label));
    if (isRival && !isUnsettled(label)) return null;
    if (!isRival && !goneKeys.has(key)) labels.set(key, label);
  }
  for (const label of added) {
    const twin = labels.get(labelKey(label));
    if (!twin || (isUnsettled(twin) && !isUnsettled(label))) labels.set(labelKey(label), label);
  }
  /** @type {Map<string, Label[]>} */
  const byUnit = new Map();
  for (const label of labels.values()) append(byUnit, label.unit, label);
  const touched = new Set([...gone, ...added].map(({ unit }) => unit));
  const kept = [...byUnit].flatMap(([unit, own]) => (touched.has(unit) ? scheme.applicable(own) : own));
  // An answer elsewhere may have closed a question that this edit answers, or the other way round.
  const staying = new Set(kept);
  return [...labels.values()].every((label) => staying.has(label) || isUnsettled(label)) ? kept : null;
}
