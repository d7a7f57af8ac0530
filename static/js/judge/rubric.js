/** The rubric's rules, as the server has them, and the keys that answer it. */

import { quote, readSpan, spellSpan } from "./spans.js";

/**
 * @typedef {object} Option
 * @property {string} label
 * @property {string} [guidance]
 * @property {string} [example]
 * @property {number[]} [ranks] Of A and of B, in a pair.
 *
 * @typedef {object} Criterion
 * @property {string} name
 * @property {string} label
 * @property {"single" | "multiple" | "scale" | "ranking" | "text" | "spans" | "pair"} kind A pair is how a ranking is asked.
 * @property {string} [guidance]
 * @property {Option[]} [options]
 * @property {boolean} [ties]
 * @property {{criterion: string, option: string}} [when]
 *
 * @typedef {Record<string, string | string[] | number>} Answers One candidate's, by criterion name.
 * @typedef {import("./spans.js").Span & {name: string}} NamedSpan With its criterion's name.
 */

const ROWS = ["1234567890", "qwertyuiop", "asdfghjkl", "zxcvbnm"];
const SIDES = [
  { label: "A is better", ranks: [1, 2] },
  { label: "About equal", ranks: [1, 1] },
  { label: "B is better", ranks: [2, 1] },
];

/** It follows the labels of spans, and ends the marking of a candidate. @type {Option} */
export const NOTHING = { label: "Nothing to mark" };

/** @param {Answers[string] | undefined} value The labels in an answer, whatever its kind. */
export const chosen = (value) => (value === undefined ? [] : [value].flat().map(String));

/** @param {Criterion} criterion @param {Answers} answers */
export const isAsked = ({ when }, answers) => !when || chosen(answers[when.criterion]).includes(when.option);

/** @param {Criterion} criterion */
export const hasGuidance = (criterion) => [criterion, ...(criterion.options ?? [])].some(({ guidance }) => guidance);

/** @param {Criterion[]} criteria @param {Answers} answers The criteria that still need an answer. */
export const wanting = (criteria, answers) =>
  criteria.filter(
    (criterion) => criterion.kind !== "text" && isAsked(criterion, answers) && !(criterion.name in answers),
  );

/** @param {Criterion} criterion @param {number} candidates @returns {Option[]} */
export function optionsOf({ kind, options = [] }, candidates) {
  if (kind === "ranking") return Array.from({ length: candidates }, (_, rank) => ({ label: String(rank + 1) }));
  return kind === "spans" ? [...options, NOTHING] : options;
}

/** A ranking of two as one question. @param {Criterion} criterion @returns {Criterion} */
export function asPair(criterion) {
  const options = SIDES.filter(({ ranks: [a, b] }) => criterion.ties || a !== b);
  return criterion.kind === "ranking" ? { ...criterion, kind: "pair", options } : criterion;
}

/** As the server stores them: 1, 1, 2 becomes 1, 1, 3. @param {number[]} ranks */
export const competitionRanks = (ranks) => ranks.map((rank) => 1 + ranks.filter((other) => other < rank).length);

/**
 * A row of the keyboard for each criterion. Numbered options have first claim on the digits, and once
 * the rows run out, criteria share the one with most room.
 * @param {Criterion[]} criteria
 * @param {number} candidates
 * @returns {Map<string, string[]>}
 */
export function assignKeys(criteria, candidates) {
  const rows = ROWS.map((row) => [...row]);
  const numbered = (/** @type {Criterion} */ { kind }) =>
    ["pair", "scale"].indexOf(kind === "ranking" ? "scale" : kind);
  const answered = criteria.filter(({ kind }) => kind !== "text").toSorted((a, b) => numbered(b) - numbered(a));
  return new Map(
    answered.map((criterion, index) => {
      const labels = optionsOf(criterion, candidates).map(({ label }) => label);
      const row = rows[index] ?? rows.reduce((most, each) => (each.length > most.length ? each : most));
      const own = index === 0 && labels.every((label) => row.includes(label));
      const keys = own ? labels : row.slice(0, labels.length);
      // Where the labels of spans outnumber the keys, the way on must still have one.
      if (criterion.kind === "spans" && keys.length && keys.length < labels.length) {
        keys[labels.length - 1] = keys.splice(-1)[0];
      }
      // One key is left out after them, so that two criteria never run together.
      row.splice(0, own ? row.length : labels.length + 1);
      return [criterion.name, keys];
    }),
  );
}

/**
 * Choose an option for one candidate, in place. In a multiple choice, choosing it again takes it back.
 * @param {Criterion[]} criteria
 * @param {Answers[]} all
 * @param {number} index
 * @param {Criterion} criterion
 * @param {Option} option For spans it is `NOTHING`, which leaves any that are marked.
 */
export function choose(criteria, all, index, { name, kind, ties }, { label, ranks }) {
  const answers = all[index];
  if (ranks) {
    for (const [place, rank] of ranks.entries()) all[place][name] = rank;
  } else if (kind === "spans") {
    answers[name] ??= [];
  } else if (kind === "multiple") {
    const before = chosen(answers[name]);
    const after = before.includes(label) ? before.filter((each) => each !== label) : [...before, label];
    if (after.length) answers[name] = after;
    else delete answers[name];
  } else if (kind === "ranking") {
    for (const other of all) if (!ties && other[name] === Number(label)) delete other[name];
    answers[name] = Number(label);
  } else answers[name] = kind === "scale" ? Number(label) : label;
  for (const criterion of criteria) if (!isAsked(criterion, answers)) delete answers[criterion.name];
}

/** @param {Criterion[]} criteria @param {Answers} answers @returns {NamedSpan[]} */
export const spansOf = (criteria, answers) =>
  criteria
    .filter(({ kind }) => kind === "spans")
    .flatMap(({ name }) => chosen(answers[name]).map((written) => ({ ...readSpan(written), name })));

/** @param {Answers} answers @param {NamedSpan} span */
export function markSpan(answers, span) {
  answers[span.name] = [...new Set([...chosen(answers[span.name]), spellSpan(span)])];
}

/** With the last one gone the question is open again: “nothing” has to be said. @param {Answers} answers @param {NamedSpan} span */
export function unmarkSpan(answers, span) {
  const left = chosen(answers[span.name]).filter((written) => written !== spellSpan(span));
  if (left.length) answers[span.name] = left;
  else delete answers[span.name];
}

/**
 * An answer in words; nothing if there is none.
 * @param {Criterion} criterion
 * @param {Answers} answers
 * @param {string} [text] The candidate's, to quote its spans from.
 */
export function summarise(criterion, answers, text) {
  const { name, kind, label } = criterion;
  if (kind === "spans" && name in answers) {
    const spans = spansOf([criterion], answers);
    const said = spans.map((span) => (text ? `“${quote(text, span)}” ${span.label}` : span.label));
    return [said.join(", ") || NOTHING.label];
  }
  const labels = chosen(answers[name]).join(", ");
  if (!labels) return [];
  return [kind === "scale" || kind === "ranking" ? `${label} ${labels}` : labels];
}
