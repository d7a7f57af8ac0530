/** A world as it stands, as a scene. */

import { EMPTY_SCENE } from "./scene.js";

/** @import { Arena, Block, Move, Pose, Roles, Scene, World } from "./scene.js" */

/**
 * @param {{arena: Arena, roles: Roles}} setting
 * @param {World} world
 * @param {object} [more]
 * @param {Move} [more.last] To frame. The world has had it already, and making it again changes nothing.
 * @param {Block[] | null} [more.target]
 * @param {Pose | null} [more.pose]
 * @returns {Scene}
 */
export function stillScene({ arena, roles }, world, { last, target, pose = null } = {}) {
  const events = last ? [{ kind: last.kind, colour: last.colour, cell: last.cell }] : [];
  const fits = target ? [null, ...events].map(() => ({ layout: 0, distance: 0, ties: 1 })) : [];
  const layouts = target ? [target] : [];
  return { ...EMPTY_SCENE, arena, roles, start: [...world.values()], events, layouts, fits, end_pose: pose };
}
