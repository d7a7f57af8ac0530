/** What lies along a line of sight. Plotly draws in a worker, so it cannot say what was clicked. */

import { isWithin } from "./acts.js";
import { floorOf, keyOf } from "./scene.js";
import { add } from "./space.js";

/** @import { Arena, Block, Cell, World } from "./scene.js" */
/** @import { Vector } from "./space.js" */

/** @typedef {{origin: Vector, direction: Vector}} Ray */

/**
 * @typedef {object} Hit
 * @property {Block | null} block Null where the floor was hit.
 * @property {Cell} cell The block's, or the empty one that stands on the floor there.
 * @property {Vector} face The step out of the face that was hit, such as (0, 1, 0) for a top or the floor.
 * @property {Cell} beside Where a block would go that was placed against that face. It may lie outside the arena.
 */

/** @type {Vector} */
const UP = [0, 1, 0];
/** @type {Vector[]} */
const AXES = [[1, 0, 0], UP, [0, 0, 1]];

/** @param {Block} block @returns {Cell} */
export const cellOf = ([x, y, z]) => [x, y, z];

/** @param {Block} block @param {Vector} face @returns {Hit} */
const hitOn = (block, face) => ({ block, cell: cellOf(block), face, beside: add(cellOf(block), face) });

/** @param {Block} block As a plan shows it. */
export const hitFromAbove = (block) => hitOn(block, UP);

/** How far along the ray it enters a cell, and across which axis. @param {Ray} ray @param {Cell} cell */
function entry({ origin, direction }, cell) {
  let [near, far, across] = [-Infinity, Infinity, 0];
  for (const axis of [0, 1, 2]) {
    if (!direction[axis]) {
      if (Math.floor(origin[axis]) !== cell[axis]) return null;
      continue;
    }
    const [a, b] = [0, 1].map((side) => (cell[axis] + side - origin[axis]) / direction[axis]);
    if (Math.min(a, b) > near) [near, across] = [Math.min(a, b), axis];
    far = Math.min(far, Math.max(a, b));
  }
  return near > 0 && near <= far ? { distance: near, axis: across } : null;
}

/**
 * The first block or floor cell along a ray. A block that holds the ray's origin is passed through.
 * @param {Ray} ray
 * @param {World} world
 * @param {Arena} arena
 * @returns {Hit | null}
 */
export function castRay(ray, world, arena) {
  const { origin, direction } = ray;
  /** @type {Hit | null} */
  let hit = null;
  let nearest = Infinity;
  if (direction[1] < 0 && origin[1] > floorOf(arena)) {
    const distance = (floorOf(arena) - origin[1]) / direction[1];
    const [x, , z] = add(origin, direction, distance).map(Math.floor);
    /** @type {Cell} */
    const cell = [x, floorOf(arena), z];
    if (isWithin(cell, arena)) [hit, nearest] = [{ block: null, cell, face: UP, beside: cell }, distance];
  }
  for (const block of world.values()) {
    const met = entry(ray, cellOf(block));
    if (!met || met.distance > nearest) continue;
    nearest = met.distance;
    hit = hitOn(block, add([0, 0, 0], AXES[met.axis], -Math.sign(direction[met.axis])));
  }
  return hit;
}

/** @type {Vector[]} Arches and diagonals hang together by their edges, so those count as touching. */
const TOUCHING = [-1, 0, 1]
  .flatMap((x) => [-1, 0, 1].flatMap((y) => [-1, 0, 1].map((z) => /** @type {Vector} */ ([x, y, z]))))
  .filter((step) => step.includes(0));

/** The blocks of its colour that are joined to a block, by faces or edges. @param {World} world @param {Block} start */
export function runOf(world, start) {
  const run = new Map([[keyOf(start), start]]);
  for (const block of run.values()) {
    for (const step of TOUCHING) {
      const next = world.get(keyOf(add(cellOf(block), step)));
      if (next?.[3] === start[3]) run.set(keyOf(next), next);
    }
  }
  return [...run.values()];
}
