/** What lies over the 3D picture while building. It is drawn on the page, so it never waits for Plotly. */

import { svg } from "../lib/dom.js";
import { positionOf } from "../viewer/camera.js";
import { difference, floorOf, keyOf } from "../viewer/scene.js";
import { add, centreOf, dot } from "../viewer/space.js";
import { facesOf, lightOn } from "../viewer/worker/mesh.js";
import { outline, paneOf } from "../viewer/x-ray.js";

/** @import { Sight } from "../viewer/frames.js" */
/** @import { Block, Cell, World } from "../viewer/scene.js" */
/** @import { Face } from "../viewer/worker/mesh.js" */

/**
 * @typedef {object} Preview
 * @property {"place" | "pick" | "barred"} kind What a click would do there.
 * @property {Block} block
 */

const MOST_FRESH = 12; // more are no person's moves

/** @param {Face} face @param {Sight} sight */
function cornersOf({ centre, right, up }, sight) {
  const corners = [-1, 1, 1, -1].map((side, n) => add(add(centre, right, side), up, n < 2 ? -1 : 1));
  return corners.map(paneOf(sight)).join(" ");
}

/**
 * The faces that look at the eye, and at no neighbour.
 * @param {string} kind @param {Block} block @param {World} world @param {Sight} sight
 */
function cube(kind, block, world, sight) {
  const eye = positionOf(sight.shot);
  /** @type {Cell} */
  const cell = [block[0], block[1], block[2]];
  const faces = facesOf(centreOf(block), [1, 1, 1]).filter(
    ({ centre, normal }) => dot(add(eye, centre, -1), normal) > 0 && !world.has(keyOf(add(cell, normal))),
  );
  const shapes = faces.map((face) => {
    const shape = svg("polygon", { points: cornersOf(face, sight) });
    shape.style.fill = `color-mix(in srgb, var(--paint) ${100 * lightOn(face.normal)}%, black)`;
    return shape;
  });
  return svg("g", { class: kind, "data-colour": block[3] }, shapes);
}

/**
 * A thread down to whatever is beneath, which tells the depth.
 * @param {Block} block @param {World} world @param {Sight} sight
 */
function plumbLine([x, y, z], world, sight) {
  let foot = y;
  while (foot > floorOf(sight.look.arena) && !world.has(keyOf([x, foot - 1, z]))) foot -= 1;
  if (foot === y) return [];
  const [, ground] = facesOf(centreOf([x, foot, z]), [1, 1, 1]);
  const ends = [ground.centre, add(ground.centre, [0, y - foot, 0])].map(paneOf(sight));
  return [
    svg("polygon", { class: "plumb", points: cornersOf(ground, sight) }),
    svg("path", { class: "plumb", d: `M${ends.join("L")}` }),
  ];
}

/** @param {Block} block @param {Sight} sight */
function cross(block, sight) {
  const [x, y] = paneOf(sight)(centreOf(block));
  return svg("path", { class: "cursor", d: `M${x - 6} ${y - 6}l12 12m0 -12l-12 12` });
}

/** @param {Preview} preview @param {World} world @param {Sight} sight */
function drawPreview({ kind, block }, world, sight) {
  const isFilled = world.has(keyOf(block));
  const parts = [
    ...(isFilled ? [] : plumbLine(block, world, sight)),
    kind === "pick" && cross(block, sight),
    kind === "place"
      ? cube("ghost", block, world, sight)
      : outline(block, paneOf(sight), isFilled ? "cursor" : "vacant"),
  ];
  return svg("g", { class: `preview ${kind}`, "data-cell": keyOf(block) }, parts);
}

/**
 * The preview, and the moves that the picture does not show yet.
 * @param {Preview | null} preview @param {World} world @param {Sight} sight What is on the screen.
 */
export function drawOverlay(preview, world, sight) {
  const drawn = sight.pictures[0].world;
  const placed = difference(world, drawn).slice(0, MOST_FRESH);
  const gone = difference(drawn, world).slice(0, MOST_FRESH);
  return svg(
    "svg",
    { viewBox: `0 0 ${sight.size.width} ${sight.size.height}` },
    gone.map((block) => cube("gone", block, world, sight)),
    placed.map((block) => cube("fresh", block, world, sight)),
    preview && drawPreview(preview, world, sight),
  );
}
