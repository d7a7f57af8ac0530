/** A picture as a 3D model: the floor, the blocks, their marks and the Builder. */

import { compassOf } from "../compass.js";
import { floorOf, keyOf, sidesOf, toWorld } from "../scene.js";
import { add, axesOf, centreOf, eyeOf } from "../space.js";
import { drawChanges } from "./changes.js";
import { drawLetter, letterPaths } from "./letters.js";
import { facesOf, lightOn, Mesh, shade } from "./mesh.js";

/** @import { Face } from "./mesh.js" */
/** @import { Coat, Coats, Rgb } from "../paints.js" */
/** @import { Palette } from "../palette.js" */
/** @import { Picture } from "../picture.js" */
/** @import { Arena, Cell, Pose, World } from "../scene.js" */
/** @import { Vector } from "../space.js" */

/**
 * @typedef {object} Look
 * @property {Arena} arena
 * @property {Coats} coats
 * @property {Palette} palette
 * @property {boolean} letters
 * @property {number} facing The quarter turn from which letters on top faces read upright.
 * @property {boolean} avatar
 */

const BLACK = [20, 22, 26];
const WHITE = [255, 255, 255];
const GREY = [90, 90, 90];
const SUNK = 0.03; // how far the floor lies below the blocks
const MOST_OUTLINES = 12; // more wire cubes than this make a thicket
const CROWD = 300; // more marks than this are drawn with fewer triangles, which are what takes the time
const GAZE = 6;
const FADE = 0.62;

/** @param {Vector} point @returns {Cell} */
const cellAt = ([x, y, z]) => [Math.floor(x), Math.floor(y), Math.floor(z)];

/** The middle of the floor, since an arena may lie far from (0, 0, 0). @param {Arena} arena @returns {Vector} */
export const originOf = ({ low, high }) => [(low[0] + high[0] + 1) / 2, low[1], (low[2] + high[2] + 1) / 2];

/**
 * A rectangle on the ground.
 * @param {Vector} centre
 * @param {number} width
 * @param {number} depth
 * @param {number} [facing]
 */
const tile = (centre, width, depth, facing = 0) =>
  facesOf(add(centre, [0, -0.5 - SUNK, 0]), [width, 1, depth], axesOf(facing))[0];

/** Shadows tell where floating blocks are. @param {Mesh} mesh @param {World} world @param {Look} look */
function drawFloor(mesh, world, { arena, palette }) {
  const { low, high } = arena;
  const [width, , depth] = sidesOf(arena);
  const covered = new Set([...world.values()].map(([x, , z]) => `${x},${z}`));
  mesh.square(tile(originOf(arena), width + 0.05, depth + 0.05), 1, palette.grid, -2);
  for (let x = low[0]; x <= high[0]; x++) {
    for (let z = low[2]; z <= high[2]; z++) {
      const colour = covered.has(`${x},${z}`) ? palette.shadow : palette.floor;
      mesh.square(tile([x + 0.5, low[1], z + 0.5], 1, 1), 0.955, colour, 0);
    }
  }
}

/** A letter beyond the middle of each edge of the floor. @param {Mesh} mesh @param {Look} look */
function drawCompass(mesh, { arena, palette, facing }) {
  const [width, , depth] = sidesOf(arena);
  const size = Math.max(1, width / 11, depth / 11);
  for (const { letter, step } of compassOf(arena)) {
    const reach = (Math.abs(step[0]) * width + Math.abs(step[2]) * depth) / 2 + 0.8 * size;
    const face = tile(add(originOf(arena), step, reach), size, size, facing);
    for (const path of letterPaths(letter, 1.6)) mesh.stroke(face, path, 0.26, palette.compass, 0);
  }
}

/**
 * @param {Mesh} mesh
 * @param {Face} face
 * @param {number} aside How far towards a corner, to make way for a letter.
 * @param {Coat | false} crowded The block's coat, if it is one of very many.
 */
function drawDot(mesh, face, aside, crowded) {
  /** @param {number} radius */
  const disc = (radius, length = 8) =>
    Array.from({ length }, (_, n) => [Math.cos, Math.sin].map((f) => aside + radius * f((2 * n * Math.PI) / length)));
  if (crowded) return mesh.paint(face, disc(0.3, 4), crowded.ink, 3);
  // White alone is lost on yellow.
  mesh.paint(face, disc(0.21), GREY, 2);
  mesh.paint(face, disc(0.17), WHITE, 3);
}

/**
 * Without an edge, blocks of one colour cannot be counted.
 * @param {Mesh} mesh
 * @param {Face} face
 * @param {Coat} coat
 */
function drawFace(mesh, face, { rgb, edge }, inset = 0.94) {
  mesh.square(face, 1, edge, 0);
  mesh.square(face, inset, shade(rgb, lightOn(face.normal)), 1);
}

/** Its colour can still be told. @param {Coat} coat @param {Rgb} ground @returns {Coat} */
function faded(coat, ground) {
  /** @param {Rgb} colour */
  const fade = (colour) => colour.map((channel, n) => channel + FADE * (ground[n] - channel));
  return { ...coat, rgb: fade(coat.rgb), edge: fade(coat.edge) };
}

/** @param {Mesh} mesh @param {Picture} picture @param {Look} look */
function drawBlocks(mesh, { world, wrong, missing, awaited, pointed = [] }, { coats, letters, facing, palette }) {
  const [crossed, wanted, dotted, singled] = [wrong, missing, awaited, pointed].map(toWorld);
  for (const [key, block] of world) {
    const coat = singled.size && !singled.has(key) ? faded(coats[block[3]], palette.floor) : coats[block[3]];
    for (const face of facesOf(centreOf(block), [1, 1, 1], axesOf(facing))) {
      if (world.has(keyOf(cellAt(add(face.centre, face.normal, 0.5))))) continue;
      drawFace(mesh, face, coat);
      if (dotted.has(key)) drawDot(mesh, face, letters ? 0.62 : 0, awaited.length > CROWD && coat);
      if (!crossed.has(key)) {
        if (letters) drawLetter(mesh, face, coat, 0.85);
        continue;
      }
      for (const v of [0.66, -0.66]) mesh.stroke(face, [-0.66, v, 0.66, -v], 0.18, coat.cross, 2);
      if (letters) drawLetter(mesh, face, coat, 0.36, 0.66);
      const instead = wanted.get(key)?.[3];
      if (instead) {
        mesh.square(face, 0.38, coat.cross, 2);
        mesh.square(face, 0.32, shade(coats[instead].rgb, lightOn(face.normal)), 2.5);
        if (letters) drawLetter(mesh, face, coats[instead], 0.4);
      }
    }
  }
}

/** @param {Mesh} mesh @param {Picture} picture @param {Look} look */
function drawMissing(mesh, { world, missing }, { coats, letters, facing }) {
  const size = letters ? 0.5 : 0.44;
  const isCrowded = missing.length > CROWD;
  for (const block of missing.filter((block) => !world.has(keyOf(block)))) {
    const coat = coats[block[3]];
    const needsEdge = !isCrowded || `${coat.line}` !== `${coat.rgb}`;
    for (const face of facesOf(centreOf(block), [size, size, size], axesOf(facing))) {
      if (isCrowded && face.normal[1] < 0) continue;
      if (needsEdge) drawFace(mesh, face, coat, 0.92);
      else mesh.square(face, 1, shade(coat.rgb, lightOn(face.normal)), 0);
      if (letters) drawLetter(mesh, face, coat, 1.15);
    }
    if (missing.length <= MOST_OUTLINES) mesh.wire(centreOf(block), 0.95, 0.025, coat.line);
  }
}

/** @param {Mesh} mesh @param {Picture} picture @param {Look} look */
function drawMoves(mesh, { placed, removed, pointed = [] }, { coats, palette }) {
  for (const block of [...placed, ...pointed]) mesh.wire(centreOf(block), 1.03, 0.075, palette.mark);
  for (const block of removed) {
    mesh.wire(centreOf(block), 1.03, 0.075, palette.mark, 0.5);
    mesh.wire(centreOf(block), 0.72, 0.04, coats[block[3]].line);
  }
}

/**
 * Slighter than in the game, since the Builder often stands in the way.
 * @param {Mesh} mesh
 * @param {Pose} pose
 * @param {Rgb} colour
 * @param {number} floor
 */
function drawBuilder(mesh, pose, colour, floor) {
  const eye = eyeOf(pose);
  const [level, looking] = [axesOf(pose.yaw), axesOf(pose.yaw, pose.pitch)];
  /** @param {number} right @param {number} up */
  const at = (right, up) => add([pose.x, pose.y + up, pose.z], level[0], right);
  for (const side of [-1, 1]) {
    mesh.box(at(side * 0.075, 0.36), [0.1, 0.72, 0.1], colour, level);
    mesh.box(at(side * 0.19, 1.1), [0.07, 0.56, 0.08], colour, level);
  }
  mesh.box(at(0, 1.05), [0.25, 0.66, 0.13], colour, level);
  mesh.box(eye, [0.32, 0.32, 0.32], colour, looking);
  const face = facesOf(eye, [0.32, 0.32, 0.32], looking)[3];
  for (const side of [-1, 1]) mesh.stroke(face, [side * 0.3, 0.1, side * 0.6, 0.1], 0.35, BLACK, 1);
  // A Builder who flies hangs on a thread from their place on the floor, where an arrow gives their heading.
  const height = pose.y - floor;
  if (height > 0.2) mesh.box(at(0, -height / 2), [0.02, height, 0.02], colour, level);
  /** @param {number} right @param {number} forward */
  const under = (right, forward) => add(add([pose.x, floor - 0.01, pose.z], level[0], right), level[2], forward);
  for (const side of [-1, 1]) mesh.polygon([under(0, 0.75), under(side * 0.3, 0.2), under(0, 0.35)], colour);
}

/**
 * Dashes up to whatever the Builder looks at.
 * @param {Mesh} mesh
 * @param {Pose} pose
 * @param {World} world
 * @param {Rgb} colour
 * @param {number} floor
 */
function drawGaze(mesh, pose, world, colour, floor) {
  const axes = axesOf(pose.yaw, pose.pitch);
  /** @param {number} distance */
  const along = (distance) => add(eyeOf(pose), axes[2], distance);
  let length = 0.3;
  while (length < GAZE && along(length)[1] > floor && !world.has(keyOf(cellAt(along(length))))) length += 0.02;
  for (let at = 0.35; at < length - 0.1; at += 0.3) mesh.box(along(at), [0.04, 0.04, 0.18], colour, axes);
  if (length < GAZE) mesh.box(along(length), [0.13, 0.13, 0.13], colour, axes);
}

/** @param {Picture} picture @param {Look} look */
export function buildModel(picture, look) {
  const mesh = new Mesh(originOf(look.arena));
  drawFloor(mesh, picture.world, look);
  drawCompass(mesh, look);
  drawBlocks(mesh, picture, look);
  drawMissing(mesh, picture, look);
  drawMoves(mesh, picture, look);
  drawChanges(mesh, picture, look);
  if (picture.pose && look.avatar) {
    drawBuilder(mesh, picture.pose, look.palette.builder, floorOf(look.arena));
    drawGaze(mesh, picture.pose, picture.world, look.palette.builder, floorOf(look.arena));
  }
  return mesh.trace();
}
