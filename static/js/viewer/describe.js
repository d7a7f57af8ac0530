/** The world in words, for screen readers. */

import { count } from "../lib/words.js";
import { compassOf } from "./compass.js";
import { progressAt } from "./picture.js";
import { countColours, floorOf, isMove, poseAt, worldAt } from "./scene.js";
import { axesOf, dot, nearestQuarter } from "./space.js";

/** @import { Picture } from "./picture.js" */
/** @import { Arena, Block, Cell, GameEvent, Move, Pose, Scene } from "./scene.js" */

const MOST_LISTED = 8;

/** @param {GameEvent} event */
export function describeEvent(event) {
  if (!isMove(event)) return `${event.speaker}: ${event.text}`;
  return `${event.kind === "place" ? "Placed" : "Removed"} ${event.colour} at ${event.cell.join(", ")}`;
}

/** @param {Block[]} blocks @param {Arena} arena */
export function tally(blocks, { colours }) {
  const counts = countColours(blocks);
  return colours.flatMap(({ name }) => (counts.has(name) ? `${counts.get(name)} ${name}` : [])).join(", ") || "nothing";
}

/** What directions and coordinates mean. @param {Arena} arena @param {Pose | null} pose @param {string} builder */
function bearings(arena, pose, builder) {
  const points = compassOf(arena);
  if (!pose) return points.length > 0 && `North is ${points[0].heading}, and east is ${points[1].heading}`;
  const faced = points.find(({ yaw }) => (yaw - nearestQuarter(pose.yaw)) % 360 === 0);
  return `Directions are from where the ${builder} stands${faced ? `, facing ${faced.name}` : ""}`;
}

/**
 * A cell from where the Builder stands, their yaw rounded to a quarter turn.
 * @param {Block} block
 * @param {Pose | null} pose
 * @param {number} floor
 */
function locate([x, y, z, colour], pose, floor) {
  if (!pose) return `${colour} at ${x}, ${y}, ${z}`;
  /** @type {Cell} */
  const offset = [x - Math.floor(pose.x), 0, z - Math.floor(pose.z)];
  const [right, , ahead] = axesOf(nearestQuarter(pose.yaw)).map((axis) => Math.round(dot(offset, axis)));
  const parts = [
    ahead && `${Math.abs(ahead)} ${ahead > 0 ? "ahead" : "behind"}`,
    right && `${Math.abs(right)} ${right > 0 ? "right" : "left"}`,
    y === floor ? "on the ground" : `in layer ${y - floor + 1}`,
  ];
  return `${colour} ${parts.filter(Boolean).join(", ")}`;
}

/** @param {Move} move @param {Pose | null} pose @param {Arena} arena */
export function describeMove({ kind, cell, colour }, pose, arena) {
  return `${kind === "place" ? "placed" : "removed"} ${locate([...cell, colour], pose, floorOf(arena))}`;
}

/** @param {Scene} scene @param {number} step @param {Arena} arena */
export function describeWorld(scene, step, arena) {
  const blocks = [...worldAt(scene, step).values()];
  const pose = poseAt(scene, step);
  const progress = progressAt(scene, step);
  const move = scene.events.slice(0, step).findLast(isMove);
  /** @param {Block} block */
  const where = (block) => locate(block, pose, floorOf(arena));
  /** @param {Block[]} some */
  const list = (some) => (some.length && some.length <= MOST_LISTED ? some.map(where).join("; ") : tally(some, arena));
  const layers = new Set(blocks.map((block) => block[1])).size;
  const sentences = [
    blocks.length ? `Built: ${tally(blocks, arena)}, in ${count(layers, "layer")}` : "Nothing is built",
    bearings(arena, pose, scene.roles.builder),
    move && `Last move: ${describeMove(move, pose, arena)}`,
    progress && `Still to place: ${list(progress.missing)}`,
    progress && `Wrong: ${list(progress.wrong)}`,
  ];
  return `${sentences.filter(Boolean).join(". ")}.`;
}

/** Where an act's changes are. @param {Picture} picture @param {Arena} arena */
export function describeChanges({ title, summary, changes, pose }, arena) {
  const { added, taken, recoloured } = changes;
  const kinds = { Added: added, Removed: taken, "Changed to": recoloured.map(({ block }) => block) };
  const sentences = Object.entries(kinds)
    .filter(([, blocks]) => blocks.length && blocks.length <= MOST_LISTED)
    .map(([verb, blocks]) => `${verb} ${blocks.map((block) => locate(block, pose, floorOf(arena))).join("; ")}.`);
  return [`${title}: ${summary}.`, ...sentences].join(" ");
}
