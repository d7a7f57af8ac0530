/** The world in words, for screen readers. */

import { count } from "../lib/words.js";
import { progressAt } from "./picture.js";
import { COLOURS, FLOOR, isMove, poseAt, worldAt } from "./scene.js";
import { axesOf, dot, nearestQuarter } from "./space.js";

/** @import { Block, Cell, GameEvent, Pose, Scene } from "./scene.js" */

const MOST_LISTED = 8;

/** @param {GameEvent} event */
export function describeEvent(event) {
  if (!isMove(event)) return `${event.speaker}: ${event.text}`;
  return `${event.kind === "place" ? "Placed" : "Removed"} ${event.colour} at ${event.cell.join(", ")}`;
}

/** @param {Block[]} blocks */
function tally(blocks) {
  const counts = COLOURS.map((colour) => [blocks.filter((block) => block[3] === colour).length, colour]);
  return counts.flatMap(([number, colour]) => (number ? `${number} ${colour}` : [])).join(", ") || "nothing";
}

/**
 * A cell from where the Builder stands, their yaw rounded to a quarter turn.
 * @param {Block} block
 * @param {Pose | null} pose
 */
function locate([x, y, z, colour], pose) {
  if (!pose) return `${colour} at ${x}, ${y}, ${z}`;
  /** @type {Cell} */
  const offset = [x - Math.floor(pose.x), 0, z - Math.floor(pose.z)];
  const [right, , ahead] = axesOf(nearestQuarter(pose.yaw)).map((axis) => Math.round(dot(offset, axis)));
  const parts = [
    ahead && `${Math.abs(ahead)} ${ahead > 0 ? "ahead" : "behind"}`,
    right && `${Math.abs(right)} ${right > 0 ? "right" : "left"}`,
    y === FLOOR ? "on the ground" : `in layer ${y}`,
  ];
  return `${colour} ${parts.filter(Boolean).join(", ")}`;
}

/** @param {Scene} scene @param {number} step */
export function describeWorld(scene, step) {
  const blocks = [...worldAt(scene, step).values()];
  const pose = poseAt(scene, step);
  const progress = progressAt(scene, step);
  const move = scene.events.slice(0, step).findLast(isMove);
  /** @param {Block[]} some */
  const list = (some) =>
    some.length && some.length <= MOST_LISTED ? some.map((block) => locate(block, pose)).join("; ") : tally(some);
  const layers = new Set(blocks.map((block) => block[1])).size;
  const sentences = [
    blocks.length ? `Built: ${tally(blocks)}, in ${count(layers, "layer")}` : "Nothing is built",
    pose && "Directions are from where the Builder stands",
    move && `Last move: ${move.kind === "place" ? "placed" : "removed"} ${locate([...move.cell, move.colour], pose)}`,
    progress && `Still to place: ${list(progress.missing)}`,
    progress && `Wrong: ${list(progress.wrong)}`,
  ];
  return `${sentences.filter(Boolean).join(". ")}.`;
}
