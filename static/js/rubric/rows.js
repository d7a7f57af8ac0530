/** The rows of the rubric's form, as `annotator/site/rubric_form.py` has them, and what they amount to. */

/** @import { Criterion } from "../judge/rubric.js" */

/**
 * @typedef {object} OptionRow
 * @property {string} id
 * @property {string} label
 * @property {string} guidance
 * @property {string} example
 * @property {boolean} outside_order
 * @property {boolean} control
 *
 * @typedef {object} Row
 * @property {string} id
 * @property {string} label
 * @property {Criterion["kind"]} kind
 * @property {string} guidance
 * @property {OptionRow[]} options
 * @property {number | null} start A scale's first point.
 * @property {boolean} ordered
 * @property {boolean} ties
 * @property {string} when An option's id.
 */

/** @type {Record<string, string>} */
export const KINDS = {
  single: "Single choice",
  multiple: "Multiple choice",
  scale: "Scale",
  ranking: "Ranking of the candidates",
  spans: "Marking words (error spans)",
  text: "Free text",
};
const SCALE_POINTS = 5;

let made = 0;

/** @returns {OptionRow} */
export const newOption = () => ({
  id: `+${++made}`,
  label: "",
  guidance: "",
  example: "",
  outside_order: false,
  control: false,
});

/** @param {Partial<Row>} [given] @returns {Row} */
export const newRow = (given) => ({
  label: "",
  kind: "single",
  guidance: "",
  options: [newOption(), newOption()],
  start: 1,
  ordered: false,
  ties: false,
  when: "",
  ...given,
  id: `+${++made}`,
});

/** @param {Row} row */
export const isChoice = ({ kind }) => ["single", "multiple", "scale"].includes(kind);

/** @param {Row} row */
export const hasOptions = (row) => isChoice(row) || row.kind === "spans";

/** @param {Row} row @param {OptionRow} option */
export const labelOf = (row, option) =>
  row.kind === "scale" ? String((row.start ?? 1) + row.options.indexOf(option)) : option.label.trim();

/** @param {Row} row Those that have a label. */
export const optionsIn = (row) => (hasOptions(row) ? row.options.filter((option) => labelOf(row, option)) : []);

/** A scale's points are numbers, so words that were labels go on as their guidance. @param {Row} row */
export function fitToKind(row) {
  const isBlank = row.options.every(({ label, guidance }) => !label && !guidance);
  const fewest = row.kind === "scale" && isBlank ? SCALE_POINTS : 2;
  while (hasOptions(row) && row.options.length < fewest) row.options.push(newOption());
  if (row.kind !== "scale") return;
  for (const option of row.options) if (Number.isNaN(Number(option.label))) option.guidance ||= option.label;
}

/** @param {Row[]} rows @param {string} id An option's. */
export function ownerOf(rows, id) {
  for (const row of rows.filter(isChoice)) {
    const option = optionsIn(row).find((each) => each.id === id);
    if (option) return { row, label: labelOf(row, option) };
  }
  return null;
}

/** For a preview, so it passes over what is unfinished. @param {Row[]} rows @returns {Criterion[]} */
export function criteriaOf(rows) {
  return rows.map((row, index) => {
    const owner = row.kind === "ranking" ? null : ownerOf(rows.slice(0, index), row.when);
    return {
      name: row.id,
      label: row.label.trim() || "No label yet",
      kind: row.kind,
      guidance: row.guidance,
      ties: row.kind === "ranking" && row.ties,
      options: optionsIn(row).map((option) => ({ ...option, label: labelOf(row, option) })),
      when: owner ? { criterion: owner.row.id, option: owner.label } : undefined,
    };
  });
}
