/** Edits of labels. Each gives a patch and its line in the history, and changes nothing itself. */

import { quote } from "../judge/spans.js";
import { count } from "../lib/words.js";
import { diff, isUnsettled, labelKey, Refusal } from "./graph.js";
import { answersTo } from "./scheme.js";

/** @import { Criterion } from "../judge/rubric.js" */
/** @import { Cell } from "../viewer/scene.js" */
/** @import { Edit, Label } from "./graph.js" */
/** @import { Outline } from "./outline.js" */

/**
 * Answers that depended on a removed one go with it.
 * @param {Outline} outline
 * @param {Label[]} gone
 * @param {Label[]} added All are of one unit.
 * @param {string} summary
 * @returns {Edit}
 */
export function swapLabels(outline, gone, added, summary) {
  const before = outline.labelsOf([...gone, ...added][0]?.unit ?? null);
  const after = outline.scheme.applicable([...added, ...before.filter((label) => !gone.includes(label))]);
  return { patch: diff({ labels: before }, { labels: after }), summary };
}

/** @param {Label} label @returns {Label} */
export const accepted = (label) => ({ ...label, origin: "accepted", bulk: false, unreviewed: false });

/** @param {Label} label @param {Partial<Label>} changes @returns {Label} */
function changed(label, changes) {
  const origin = label.origin === "drawn" ? "drawn" : "changed";
  return { ...label, ...changes, origin, bulk: false, unreviewed: false, drawn_by: [] };
}

/** @param {Label} label Whether accepting it would decide something. */
export const isAcceptable = (label) => label.origin === "suggested" || Boolean(label.bulk);

/** @param {Outline} outline @param {Label} label The words of a span. */
export function wordsIn(outline, { unit, words }) {
  return words ? quote(outline.text(unit), { start: words[0], end: words[1] }) : "";
}

/** @param {Outline} outline @param {Label} label A scale's point means nothing without its question. */
export function spellValue({ scheme }, { criterion, value }) {
  const { kind, label } = scheme.criterion(criterion);
  return kind === "scale" || kind === "text" ? `${label}: ${value}` : value;
}

/** @param {Outline} outline @param {Label} label */
const placeOf = (outline, label) =>
  `${label.words ? `“${wordsIn(outline, label)}” in ` : ""}unit ${outline.name(label.unit)}`;

/** @param {Outline} outline @param {Label[]} labels */
const named = (outline, labels) =>
  labels.map((label) => `${spellValue(outline, label)} on ${placeOf(outline, label)}`).join(", ");

/** @param {Outline} outline @param {Label[]} labels */
export function acceptLabels(outline, labels) {
  return swapLabels(outline, labels, labels.map(accepted), `Accepted ${named(outline, labels)}`);
}

/** @param {Outline} outline @param {Label[]} labels */
export function deleteLabels(outline, labels) {
  const verb = labels.every(isUnsettled) ? "Rejected" : "Deleted";
  return swapLabels(outline, labels, [], `${verb} ${named(outline, labels)}`);
}

/** A label that already says the same is accepted instead. @param {Outline} outline @param {Label[]} old @param {Label} next */
function put(outline, old, next) {
  const twin = outline.labelsOf(next.unit).find((label) => labelKey(label) === labelKey(next));
  if (!twin)
    return swapLabels(outline, old, [next], `Labelled ${placeOf(outline, next)} as ${spellValue(outline, next)}`);
  const kept = isUnsettled(twin) || twin.bulk ? accepted(twin) : twin;
  return swapLabels(outline, [...old, twin], [kept], `Accepted ${named(outline, [twin])}`);
}

/**
 * In a multiple choice, choosing an option again takes it back.
 * @param {Outline} outline
 * @param {string} unit
 * @param {Criterion} criterion
 * @param {string} value
 */
export function answer(outline, unit, criterion, value) {
  const old = answersTo(outline.labelsOf(unit), criterion);
  /** @type {Label} */
  const drawn = { unit, criterion: criterion.name, value, origin: "drawn" };
  if (!value) return deleteLabels(outline, old);
  if (criterion.kind !== "multiple") return put(outline, old, old[0] ? changed(old[0], { value }) : drawn);
  const held = old.find((label) => label.value === value && label.origin !== "disputed");
  return held ? deleteLabels(outline, [held]) : put(outline, [], drawn);
}

/** @param {Outline} outline @param {string} unit @param {Criterion} criterion @param {[number, number]} words @param {string} value */
export function markWords(outline, unit, { name }, words, value) {
  // The same words with the same label are the same span, whatever it has come to point at.
  const twin = answersTo(outline.labelsOf(unit), { name }).find(
    (label) => label.value === value && String(label.words) === String(words),
  );
  return put(outline, [], twin ?? { unit, criterion: name, value, origin: "drawn", words });
}

/** @param {Outline} outline @param {Label} span @param {string} value */
export const relabelSpan = (outline, span, value) => put(outline, [span], changed(span, { value }));

/** @param {Outline} outline @param {Label} span @param {Cell[]} cells All that it is to point at. */
export function pointAt(outline, span, cells) {
  const blocks = [...new Map(cells.map((cell) => [String(cell), cell])).values()];
  blocks.sort((a, b) => a[0] - b[0] || a[1] - b[1] || a[2] - b[2]);
  const next = changed(span, { blocks });
  if (labelKey(next) === labelKey(span)) return swapLabels(outline, [], [], "");
  const twin = outline.labelsOf(span.unit).find((label) => labelKey(label) === labelKey(next));
  if (twin && !isUnsettled(twin)) throw new Refusal("Another span on these words points at just those blocks.");
  const summary = `Pointed ${placeOf(outline, span)} at ${count(blocks.length, "block")}`;
  return twin ? put(outline, [span], next) : swapLabels(outline, [span], [next], summary);
}

/** @param {Outline} outline @param {number} least */
export function confidentLabels({ graph, scheme }, least) {
  return (graph.labels ?? []).filter(
    ({ origin, confidence, criterion }) =>
      origin === "suggested" && (confidence ?? 0) >= least && !scheme.locksCriterion(criterion),
  );
}

/** @param {Outline} outline @param {number} least @returns {Edit} */
export function acceptAllLabels(outline, least) {
  const labels = confidentLabels(outline, least);
  const add = { labels: labels.map((label) => ({ ...accepted(label), bulk: true })) };
  const summary = `Accepted ${count(labels.length, "label")} in bulk, at a confidence of ${least} or more`;
  return { patch: { remove: { labels }, add }, summary };
}
