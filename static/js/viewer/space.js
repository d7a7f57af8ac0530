/** Points and directions in Minecraft's coordinates, which are right-handed with y up. Angles are in degrees. */

/** @import { Block, Cell, Pose } from "./scene.js" */
/** @typedef {[number, number, number]} Vector */

export const RADIANS = Math.PI / 180;
export const EYE_HEIGHT = 1.62;

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

// `Math.min(...numbers)` throws when they are very many.
/** @param {number[]} numbers */
export const least = (numbers) => numbers.reduce((a, b) => Math.min(a, b));
/** @param {number[]} numbers */
export const most = (numbers) => numbers.reduce((a, b) => Math.max(a, b));

/** `a + times * b` @param {Vector} a @param {Vector} b @returns {Vector} */
export const add = (a, b, times = 1) => [a[0] + times * b[0], a[1] + times * b[1], a[2] + times * b[2]];

/** @param {Vector} a @param {number} times */
export const scale = (a, times) => add([0, 0, 0], a, times);

/** @param {Vector} a @param {Vector} b */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @param {Cell | Block} cell @returns {Vector} */
export const centreOf = (cell) => [cell[0] + 0.5, cell[1] + 0.5, cell[2] + 0.5];

/** @param {Pose} pose @returns {Vector} */
export const eyeOf = (pose) => [pose.x, pose.y + EYE_HEIGHT, pose.z];

/** @param {number} yaw */
export const nearestQuarter = (yaw) => Math.round(yaw / 90) * 90;

/**
 * Right, up and forward for someone who looks this way. Yaw 0 faces +z with +x on the left; positive pitch looks down.
 * @param {number} yaw
 * @param {number} [pitch]
 * @returns {[Vector, Vector, Vector]}
 */
export function axesOf(yaw, pitch = 0) {
  const [sinYaw, cosYaw] = [Math.sin(yaw * RADIANS), Math.cos(yaw * RADIANS)];
  const [sinPitch, cosPitch] = [Math.sin(pitch * RADIANS), Math.cos(pitch * RADIANS)];
  return [
    [-cosYaw, 0, -sinYaw],
    [-sinYaw * sinPitch, cosPitch, cosYaw * sinPitch],
    [-sinYaw * cosPitch, -sinPitch, cosYaw * cosPitch],
  ];
}
