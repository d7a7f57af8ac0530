/** The text of an action unit: `place red 0 1 2, pick …`. */

/** @import { Unit } from "./graph.js" */

export const MOVE_SEPARATOR = ", ";

/** @param {Unit} unit */
export const spelledMoves = (unit) => unit.text.split(MOVE_SEPARATOR);

/** @param {Unit} unit Neighbouring moves of one kind and colour, counted. */
export function moveRuns(unit) {
  /** @type {{verb: string, colour: string, count: number}[]} */
  const runs = [];
  for (const [verb, colour] of spelledMoves(unit).map((move) => move.split(" "))) {
    const last = runs.at(-1);
    if (last?.verb === verb && last.colour === colour) last.count += 1;
    else runs.push({ verb, colour, count: 1 });
  }
  return runs;
}

/** @param {ReturnType<typeof moveRuns>[number]} run */
export const describeRun = ({ verb, colour, count }) => `${verb}s ${count} ${colour}`;

/** @param {Unit} unit */
export const summariseMoves = (unit) => moveRuns(unit).map(describeRun).join(MOVE_SEPARATOR);
