/** The rubric's rules, as the server has them, and the keys that answer it. */

/**
 * @typedef {object} Option
 * @property {string} label
 * @property {string} [guidance]
 * @property {string} [example]
 *
 * @typedef {object} Criterion
 * @property {string} name
 * @property {string} label
 * @property {"single" | "multiple" | "scale" | "ranking" | "text"} kind
 * @property {string} [guidance]
 * @property {Option[]} [options]
 * @property {{criterion: string, option: string}} [when]
 *
 * @typedef {Record<string, string | string[] | number>} Answers One candidate's, by criterion name.
 */

const ROWS = ["1234567890", "qwertyuiop", "asdfghjkl", "zxcvbnm"];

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
export const optionsOf = ({ kind, options }, candidates) =>
  kind === "ranking" ? Array.from({ length: candidates }, (_, rank) => ({ label: String(rank + 1) })) : (options ?? []);

/**
 * A row of the keyboard for each criterion. Numbered options have first claim on the digits, and once
 * the rows run out, criteria share the one with most room.
 * @param {Criterion[]} criteria
 * @param {number} candidates
 * @returns {Map<string, string[]>}
 */
export function assignKeys(criteria, candidates) {
  const rows = ROWS.map((row) => [...row]);
  const numbered = (/** @type {Criterion} */ { kind }) => Number(kind === "scale" || kind === "ranking");
  const answered = criteria.filter(({ kind }) => kind !== "text").toSorted((a, b) => numbered(b) - numbered(a));
  return new Map(
    answered.map((criterion, index) => {
      const labels = optionsOf(criterion, candidates).map(({ label }) => label);
      const row = rows[index] ?? rows.reduce((most, each) => (each.length > most.length ? each : most));
      const own = index === 0 && labels.every((label) => row.includes(label));
      const keys = own ? labels : row.slice(0, labels.length);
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
 * @param {string} label
 */
export function choose(criteria, all, index, { name, kind }, label) {
  const answers = all[index];
  if (kind === "multiple") {
    const before = chosen(answers[name]);
    const after = before.includes(label) ? before.filter((each) => each !== label) : [...before, label];
    if (after.length) answers[name] = after;
    else delete answers[name];
  } else if (kind === "ranking") {
    for (const other of all) if (other[name] === Number(label)) delete other[name];
    answers[name] = Number(label);
  } else answers[name] = kind === "scale" ? Number(label) : label;
  for (const criterion of criteria) if (!isAsked(criterion, answers)) delete answers[criterion.name];
}

/** @param {Criterion} criterion @param {Answers} answers An answer in words; nothing if there is none. */
export function summarise({ name, kind, label }, answers) {
  const labels = chosen(answers[name]).join(", ");
  if (!labels) return [];
  return [kind === "scale" || kind === "ranking" ? `${label} ${labels}` : labels];
}
