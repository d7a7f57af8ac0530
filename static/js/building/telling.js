/** The building site in words, for screen readers. Places are counted from the Builder's left, and from their side. */

import { count } from "../lib/words.js";
import { compassOf } from "../viewer/compass.js";
import { tally } from "../viewer/describe.js";
import { cornersOf, floorOf, keyOf } from "../viewer/scene.js";
import { axesOf, dot, least } from "../viewer/space.js";

/** @import { Arena, Block, Cell, World } from "../viewer/scene.js" */

const MOST_LISTED = 40;

/** @param {Cell | Block} cell @param {Arena} arena @param {number} facing */
export function placeInWords([x, y, z], arena, facing) {
  const [right, , ahead] = axesOf(facing);
  const [column, row] = [right, ahead].map((axis) => {
    const first = least(cornersOf(arena).map((corner) => dot(corner, axis)));
    return Math.round(dot([x, y, z], axis) - first) + 1;
  });
  return `column ${column}, row ${row}, ${y === floorOf(arena) ? "on the ground" : `layer ${y - floorOf(arena) + 1}`}`;
}

/** @param {Cell} cell @param {World} world @param {Arena} arena @param {number} facing */
export function describeCursor(cell, world, arena, facing) {
  const there = world.get(keyOf(cell));
  const beneath = world.get(keyOf([cell[0], cell[1] - 1, cell[2]]));
  const content = there?.[3] ?? (beneath ? `Empty, on ${beneath[3]}` : "Empty");
  return `${content}: ${placeInWords(cell, arena, facing)}.`;
}

/** @param {Arena} arena @param {number} facing */
export function describeHeading(arena, facing) {
  const faced = compassOf(arena).find(({ yaw }) => (yaw - facing) % 360 === 0);
  return faced ? `You face ${faced.name}.` : "";
}

/** @param {World} world @param {Arena} arena @param {number} facing */
export function describeSite(world, arena, facing) {
  const far = cornersOf(arena).map((corner) => axesOf(facing).map((axis) => dot(corner, axis)));
  const [columns, rows] = [0, 2].map((n) => Math.round(Math.abs(far[0][n] - far[3][n])) + 1);
  const blocks = [...world.values()];
  const listed = blocks.length <= MOST_LISTED ? blocks : [];
  return [
    `The floor has ${count(columns, "column")}, counted from your left, and ${count(rows, "row")}, counted from you.`,
    describeHeading(arena, facing),
    blocks.length ? `Built: ${tally(blocks, arena)}.` : "Nothing is built.",
    ...listed.map((block) => `${block[3]}: ${placeInWords(block, arena, facing)}.`),
  ].join(" ");
}
