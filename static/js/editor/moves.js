/** The text of an action unit: `place red 0 1 2, pick …`. */

import { isolate } from "../lib/direction.js";

/** @import { Unit } from "./graph.js" */

export const MOVE_SEPARATOR = ", ";

/** Undoes `annotator.sdrt.moves.spell_colour`, which quotes and escapes an unusual name. @param {string} written */
function readColour(written) {
  if (!written.startsWith('"')) return written;
  try {
    return decodeURIComponent(written.slice(1, -1));
  } catch {
    return written; // a script can save any text
  }
}

/** @param {Unit} unit */
export const spelledMoves = (unit) => unit.text.split(MOVE_SEPARATOR);

/** @param {string} spelled One move. */
export function readMove(spelled) {
  const [verb, ...words] = spelled.split(" ");
  return { verb, colour: readColour(words.slice(0, -3).join(" ")), cell: words.slice(-3).join(" ") };
}

/** @param {Unit} unit Neighbouring moves of one kind and colour, counted. */
export function moveRuns(unit) {
  /** @type {{verb: string, colour: string, count: number}[]} */
  const runs = [];
  for (const { verb, colour } of spelledMoves(unit).map(readMove)) {
    const last = runs.at(-1);
    if (last?.verb === verb && last.colour === colour) last.count += 1;
    else runs.push({ verb, colour, count: 1 });
  }
  return runs;
}

/** @param {ReturnType<typeof moveRuns>[number]} run */
export const describeRun = ({ verb, colour, count }) => `${verb}s ${count} ${isolate(colour)}`;

/** @param {Unit} unit */
export const summariseMoves = (unit) => moveRuns(unit).map(describeRun).join(MOVE_SEPARATOR);
