/** The compass in the corner of a pane. */

import { svg } from "../lib/dom.js";
import { compassOf } from "./compass.js";
import { RADIANS } from "./space.js";

/** @import { Arena } from "./scene.js" */

/** Nothing, if the arena has no compass. @param {Arena} arena @param {number} facing The yaw that points up the screen. */
export function drawRose(arena, facing) {
  const points = compassOf(arena);
  if (!points.length) return [];
  const letters = points.map(({ name, letter, yaw }) => {
    const angle = (yaw - facing) * RADIANS;
    return svg("text", { class: name, x: 19 * Math.sin(angle), y: -19 * Math.cos(angle) }, letter);
  });
  const needle = svg("path", { d: "M0 -11L5 8L0 4L-5 8Z", transform: `rotate(${points[0].yaw - facing})` });
  return [svg("svg", { viewBox: "-28 -28 56 56" }, svg("circle", { r: 27 }), needle, letters)];
}
