/** Badges over the picture, for the changes that it cannot show: hidden, out of the pane, or outside the region. */

import { svg } from "../lib/dom.js";
import { isWithin } from "./acts.js";
import { positionOf, project } from "./camera.js";
import { floorOf, keyOf } from "./scene.js";
import { add, axesOf, centreOf, clamp, dot, most, scale } from "./space.js";

/** @import { Sight } from "./frames.js" */
/** @import { Picture } from "./picture.js" */
/** @import { Block, Cell, World } from "./scene.js" */
/** @import { Vector } from "./space.js" */

const SIGNS = {
  added: "M-5 0H5M0 -5V5",
  taken: "M-5 0H5",
  recoloured: "M-5 5L5 -5",
  pointed: "M-5 0L-1 4L5 -4",
  outside: "M0 -6V1.5M0 4V6.5",
};
const STRIDE = 0.2;
const FARTHEST = 40;
const MOST_OUTLINES = 12; // more make a thicket
const MOST_BADGES = 200;
const EDGE = 14; // pixels between a badge and the side of the pane
const CAPTION = 40;

/** @param {Vector} from @param {Vector} eye @param {World} world @param {number} top Of the highest block. */
function isBlocked(from, eye, world, top) {
  const ray = add(eye, from, -1);
  const length = Math.sqrt(dot(ray, ray));
  for (let gone = 0; gone < Math.min(length, FARTHEST); gone += STRIDE) {
    const [x, y, z] = add(from, ray, gone / length).map(Math.floor);
    if (y > top && ray[1] >= 0) return false;
    if (world.has(keyOf([x, y, z]))) return true;
  }
  return false;
}

/** Where a block's sign would be seen: on the faces that look at the eye. @param {Block} block @param {Vector} eye */
function signsOf(block, eye) {
  const centre = centreOf(block);
  const ray = add(eye, centre, -1);
  const sight = scale(ray, dot(ray, ray) ** -0.5);
  return axesOf(0).flatMap((axis) => {
    const facing = dot(sight, axis);
    return Math.abs(facing) > 0.3 ? [add(centre, axis, 0.51 * Math.sign(facing))] : [];
  });
}

/** Where points fall in a pane, in pixels from its top left corner. @param {Sight} sight */
export function paneOf({ shot, size: { width, height } }) {
  return (/** @type {Vector} */ point) => {
    const [x, y] = project(point, shot, width / height);
    return [((1 + x) * width) / 2, ((1 - y) * height) / 2];
  };
}

/** @param {Block | Cell} block @param {(point: Vector) => number[]} onPane */
export function outline([x, y, z], onPane, kind = "outline") {
  /** @param {number} n */
  const corner = (n) => onPane([x + (n & 1), y + ((n >> 1) & 1), z + (n >> 2)]);
  const edges = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((n) =>
    [1, 2, 4].filter((bit) => !(n & bit)).map((bit) => `M${corner(n)}L${corner(n | bit)}`),
  );
  return svg("path", { class: kind, d: edges.join("") });
}

/** @param {Picture} picture @param {Sight} sight */
export function drawXRay({ world, changes, pointed = [], cursor }, sight) {
  const { look, shot, size } = sight;
  const { added, taken, recoloured } = changes;
  const kinds = { added, taken, recoloured: recoloured.map(({ block }) => block), pointed };
  const marked = Object.entries(kinds).flatMap(([kind, blocks]) => blocks.map((block) => ({ kind, block })));
  if (!marked.length && !cursor) return [];
  const { width, height } = size;
  const eye = positionOf(shot);
  const top = most([0, ...[...world.values()].map((block) => block[1])]);
  const onPane = paneOf(sight);
  const unseen = marked.slice(0, MOST_BADGES).flatMap(({ kind, block }) => {
    const [x, y] = onPane(centreOf(block));
    const isAway = x < 0 || x > width || y < 0 || y > height;
    const points = kind === "taken" ? [centreOf(block)] : signsOf(block, eye);
    const isHidden = block[1] < floorOf(look.arena) || points.every((point) => isBlocked(point, eye, world, top));
    const isOutside = !isWithin(block, look.arena);
    if (!isAway && !isHidden && !isOutside) return [];
    const at = isAway ? [clamp(x, EDGE, width - EDGE), clamp(y, CAPTION, height - EDGE)] : [x, y];
    return [{ kind: isOutside ? "outside" : kind, block, at, hasOutline: isHidden && !isAway }];
  });
  const isFew = unseen.length <= MOST_OUTLINES;
  const outlines = unseen.map(({ block, hasOutline }) => hasOutline && isFew && outline(block, onPane));
  const badges = unseen.map(({ kind, block, at }) =>
    svg(
      "g",
      { class: kind, "data-colour": block[3], transform: `translate(${at}) scale(${isFew ? 1 : 0.7})` },
      svg("circle", { r: 10 }),
      svg("path", { d: SIGNS[/** @type {keyof typeof SIGNS} */ (kind)] }),
    ),
  );
  return [
    svg("svg", { viewBox: `0 0 ${width} ${height}` }, outlines, badges, cursor && outline(cursor, onPane, "cursor")),
  ];
}
