/** A scenario as the evaluator has it: what the server sent, with the writes that have been made since. */

/** @import { Write } from "../lib/stored-writes.js" */
/** @import { Scene } from "../viewer/scene.js" */
/** @import { Work } from "./screen.js" */

/**
 * @typedef {object} Sheet
 * @property {number} number
 * @property {Scene} scene
 * @property {string[]} candidates
 * @property {import("../viewer/acts.js").Act[] | null} acts
 * @property {import("./earlier.js").Earlier | null} earlier
 * @property {Work & {revision: number}} work
 * @property {boolean} judged
 * @property {boolean} drafted Whether `work` differs from what has been submitted.
 * @property {string} skipped
 * @property {string} locked
 * @property {string} url
 * @property {string} draft_url
 * @property {string} submit_url
 * @property {string | null} earlier_url
 * @property {string | null} later_url
 */

/** @param {Write} write A judgment or a skip, as against a draft. */
export const isSubmission = (write) => Boolean(write.body.key);

/** @param {string} url A sheet's. */
export const numberOf = (url) => Number(/(\d+)\/$/.exec(url)?.[1]);

/** @param {Work} work */
export const isBlank = ({ answers }) => answers.every((each) => !Object.keys(each).length);

/**
 * Make the sheet what it will be once the server has taken the write. A refused one brings only its answers.
 * @param {Sheet} sheet
 * @param {Pick<Write, "body" | "refusal">} write
 */
export function follow(sheet, { body, refusal }) {
  const { comment, seconds, key, skip } = body;
  const answers = skip && !refusal ? sheet.candidates.map(() => ({})) : body.answers;
  if (refusal) {
    sheet.work = { answers, comment, seconds, revision: sheet.work.revision };
    sheet.drafted = true;
    return;
  }
  sheet.work = { answers, comment, seconds, revision: body.revision + (key ? 1 : 0) };
  sheet.drafted = !key;
  if (key) Object.assign(sheet, { judged: !skip, skipped: skip ?? "" });
}
