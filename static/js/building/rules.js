/** The rules of building, so that a move can be shown at once. The server's have the last word. */

import { isWithin } from "../viewer/acts.js";
import { countColours, floorOf, keyOf } from "../viewer/scene.js";
import { add, axesOf } from "../viewer/space.js";

/** @import { Arena, Cell, Move, World } from "../viewer/scene.js" */

/** @param {World} world @param {Cell} cell */
function touchesBlock(world, cell) {
  const faces = axesOf(0).flatMap((axis) => [add(cell, axis), add(cell, axis, -1)]);
  return faces.some((near) => world.has(keyOf(near)));
}

/**
 * Why a move cannot be made, in the words of `evaluation.protocol.game_rules`. Empty if it can.
 * @param {Move} move @param {World} world @param {Arena} arena
 * @param {boolean} [mayFloat] Whether a block needs nothing to hold it.
 */
export function obstacleTo({ kind, colour, cell }, world, arena, mayFloat = false) {
  const there = world.get(keyOf(cell));
  if (kind === "pick") {
    if (!there) return "There is no block there.";
    return there[3] === colour ? "" : "The block there has another colour.";
  }
  if (there) return "There is a block there already.";
  if (!isWithin(cell, arena)) return "That is outside the build region.";
  const paint = arena.colours.find(({ name }) => name === colour);
  if (!paint) return "This world has no such colour.";
  const isHeld = mayFloat || cell[1] === floorOf(arena) || touchesBlock(world, cell);
  if (!isHeld) return "A block must go on the floor or against another block.";
  const isSpent = (countColours(world.values()).get(colour) ?? 0) >= (paint.stock ?? Infinity);
  return isSpent ? "No block of that colour is left. Pick one up first." : "";
}

/** It changes the world. @param {World} world @param {Move} move */
export function make(world, { kind, colour, cell }) {
  if (kind === "place") world.set(keyOf(cell), [...cell, colour]);
  else world.delete(keyOf(cell));
}

/** @param {Move} move @returns {Move} */
export const reverseOf = ({ kind, colour, cell }) => ({ kind: kind === "place" ? "pick" : "place", colour, cell });
