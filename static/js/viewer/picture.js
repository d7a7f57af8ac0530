/** What each pane shows, whether it is then drawn in 3D or as plans. */

import { count } from "../lib/words.js";
import { changesBetween, NO_CHANGES, worldAfter } from "./acts.js";
import { difference, isMove, keyOf, poseAt, toWorld, worldAt } from "./scene.js";

/** @import { Act, Changes } from "./acts.js" */
/** @import { Block, Cell, Move, Pose, Scene, World } from "./scene.js" */

/** @typedef {{cells: Cell[], cursor: Block | null}} Pointer */

/**
 * @typedef {object} Picture
 * @property {string} title
 * @property {string} summary
 * @property {World} world The solid blocks.
 * @property {Block[]} missing Still to place.
 * @property {Block[]} awaited Solid blocks of the target that are still to place.
 * @property {Block[]} wrong Built, but not in the target.
 * @property {Block[]} placed To frame.
 * @property {Block[]} removed To frame as ghosts.
 * @property {Changes} changes What an act does.
 * @property {Pose | null} pose
 * @property {Block[]} [pointed] To stand out, while the others fade.
 * @property {Block | null} [cursor] The block that the keys are on.
 */

/** @param {string} title @param {World} world @param {Pose | null} pose @returns {Picture} */
function plain(title, world, pose) {
  const marks = { missing: [], awaited: [], wrong: [], placed: [], removed: [], changes: NO_CHANGES };
  return { title, summary: count(world.size, "block"), world, pose, ...marks };
}

/** A cell that several of the moves touch is marked by the last of them. @param {Move[]} moves */
function marksOf(moves) {
  const last = [...new Map(moves.map((move) => [keyOf(move.cell), move])).values()];
  /** @param {string} kind @returns {Block[]} */
  const blocks = (kind) => last.filter((move) => move.kind === kind).map((move) => [...move.cell, move.colour]);
  return { placed: blocks("place"), removed: blocks("pick") };
}

/** @type {WeakMap<Block[], World>} */
const targets = new WeakMap();

/** How the world differs from the target; null without one. @param {Scene} scene @param {number} step */
export function progressAt(scene, step) {
  const fit = scene.fits[step];
  if (!fit) return null;
  const world = worldAt(scene, step);
  const layout = scene.layouts[fit.layout];
  const target = targets.get(layout) ?? toWorld(layout);
  targets.set(layout, target);
  const missing = difference(target, world);
  const wrong = difference(world, target);
  const parts = [missing.length && `${missing.length} to place`, wrong.length && `${wrong.length} wrong`];
  return { target, missing, wrong, summary: parts.filter(Boolean).join(", ") || "complete" };
}

/**
 * @param {Scene} scene
 * @param {number} step
 * @param {boolean} overlaid
 * @param {number[]} highlighted Events to mark instead of the last move.
 * @returns {Picture[]}
 */
export function stepPictures(scene, step, overlaid, highlighted) {
  const moves = highlighted.length
    ? highlighted.map((index) => scene.events[index]).filter(isMove)
    : scene.events.slice(0, step).filter(isMove).slice(-1);
  const built = { ...plain("Built", worldAt(scene, step), poseAt(scene, step)), ...marksOf(moves) };
  const progress = progressAt(scene, step);
  if (!progress) return [built];
  const { target, missing, wrong, summary } = progress;
  if (overlaid) return [{ ...built, title: "Built and target", summary, missing, wrong }];
  return [
    { ...built, summary: `${built.summary} · ${summary}`, wrong },
    { ...plain("Target", target, null), awaited: missing },
  ];
}

/**
 * The world with some blocks singled out, and with no other marks to mistake for them.
 * @param {Scene} scene
 * @param {number} step
 * @param {Pointer} pointer
 * @returns {Picture[]}
 */
export function pointedPictures(scene, step, { cells, cursor }) {
  const world = worldAt(scene, step);
  const keys = new Set(cells.map(keyOf));
  const pointed = [...world.values()].filter((block) => keys.has(keyOf(block)));
  const summary = `${pointed.length} of ${count(world.size, "block")}`;
  return [{ ...plain("Pointed at", world, poseAt(scene, step)), summary, pointed, cursor }];
}

/** @param {Act} act @param {Changes} changes @param {number | null} played */
function captionOf({ moves }, { added, taken, recoloured }, played) {
  if (played !== null && moves.length && played <= moves.length) return `move ${played} of ${moves.length}`;
  const counts = Object.entries({ added, removed: taken, changed: recoloured });
  return counts.flatMap(([verb, { length }]) => (length ? `${length} ${verb}` : [])).join(", ") || "no change";
}

/**
 * The last step as each act leaves it. An act's own blocks are never marked as right or wrong.
 * @param {Scene} scene
 * @param {Act[]} acts One, or a pair. A pair leaves no pane for the target.
 * @param {boolean} overlaid
 * @param {number | null} played
 * @returns {Picture[]}
 */
export function actPictures(scene, acts, overlaid, played) {
  const [before, ...target] = stepPictures(scene, scene.events.length, overlaid, []);
  const pictures = acts.map((act) => {
    const world = worldAfter(before.world, act, played);
    const changes = changesBetween(before.world, world);
    return {
      ...plain(act.title ?? "After", world, before.pose),
      summary: captionOf(act, changes, played),
      changes,
      missing: before.missing.filter((block) => world.get(keyOf(block))?.[3] !== block[3]),
      wrong: before.wrong.filter((block) => world.get(keyOf(block))?.[3] === block[3]),
    };
  });
  return [...pictures, ...target];
}

/** @param {Scene} scene @param {number} from @param {number} to @returns {Picture[]} */
export function comparisonPictures(scene, from, to) {
  const before = plain("Before", worldAt(scene, from), poseAt(scene, from));
  const after = plain("After", worldAt(scene, to), poseAt(scene, to));
  const placed = difference(after.world, before.world);
  const removed = difference(before.world, after.world).filter((block) => !after.world.has(keyOf(block)));
  return [before, { ...after, placed, removed }];
}
