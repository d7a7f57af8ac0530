/** North, east, south and west, in an arena that has them. */

import { axesOf } from "./space.js";

/** @import { Arena } from "./scene.js" */

/** The yaw that faces each way. It grows clockwise, as seen from above. */
const YAWS = { "+z": 0, "-x": 90, "-z": 180, "+x": 270 };
const NAMES = ["north", "east", "south", "west"];

/** North comes first. Empty if there is no compass. @param {Arena} arena */
export function compassOf({ north }) {
  if (!north) return [];
  return NAMES.map((name, index) => {
    const yaw = (YAWS[north] + 90 * index) % 360;
    return { name, letter: name[0].toUpperCase(), yaw, heading: Object.keys(YAWS)[yaw / 90], step: axesOf(yaw)[2] };
  });
}
