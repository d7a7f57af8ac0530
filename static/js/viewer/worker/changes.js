/** The marks of an act's effect. Each has a shape of its own, so that none is told by colour alone. */

import { keyOf } from "../scene.js";
import { add, axesOf, centreOf } from "../space.js";
import { drawLetter } from "./letters.js";
import { facesOf, lightOn, shade } from "./mesh.js";

/** @import { Picture } from "../picture.js" */
/** @import { Block } from "../scene.js" */
/** @import { Face, Mesh } from "./mesh.js" */
/** @import { Look } from "./model.js" */

const SHRUNK = 0.5; // the side of a block that is taken away
/** The old colour keeps this much of a face, so that the new one is what is seen. */
const CORNER = [
  [-0.94, -0.14],
  [-0.94, 0.94],
  [0.14, 0.94],
];

/** @param {Mesh} mesh @param {Face} face @param {number[]} ink @param {boolean} isAside To make way for a letter. */
function drawPlus(mesh, face, ink, isAside) {
  const [at, arm, width] = isAside ? [0.6, 0.2, 0.13] : [0, 0.42, 0.22];
  mesh.stroke(face, [at - arm, at, at + arm, at], width, ink, 3);
  mesh.stroke(face, [at, at - arm, at, at + arm], width, ink, 3);
}

/** @param {Mesh} mesh @param {Picture} picture @param {Look} look */
export function drawChanges(mesh, { world, changes }, { coats, palette, letters, facing }) {
  /** @param {Block} block */
  const openFaces = (block) =>
    facesOf(centreOf(block), [1, 1, 1], axesOf(facing)).filter(({ centre, normal }) => {
      const [x, y, z] = add(centre, normal, 0.5).map(Math.floor);
      return !world.has(keyOf([x, y, z]));
    });
  for (const block of changes.added) {
    mesh.wire(centreOf(block), 1.01, 0.06, palette.mark);
    for (const face of openFaces(block)) drawPlus(mesh, face, coats[block[3]].ink, letters);
  }
  for (const { block, was } of changes.recoloured) {
    mesh.wire(centreOf(block), 1.01, 0.06, palette.mark);
    for (const face of openFaces(block)) {
      mesh.paint(face, CORNER, shade(coats[was].rgb, lightOn(face.normal)), 2);
      mesh.stroke(face, [-0.9, -0.1, 0.1, 0.9], 0.12, coats[block[3]].ink, 2.5);
    }
  }
  for (const block of changes.taken) {
    const { rgb, edge, ink } = coats[block[3]];
    mesh.wire(centreOf(block), 0.98, 0.05, palette.taken, 0.4);
    for (const face of facesOf(centreOf(block), [SHRUNK, SHRUNK, SHRUNK], axesOf(facing))) {
      mesh.square(face, 1, edge, 0);
      mesh.square(face, 0.92, shade(rgb, lightOn(face.normal)), 1);
      if (letters) drawLetter(mesh, face, coats[block[3]], 1.15);
      else mesh.stroke(face, [-0.55, 0, 0.55, 0], 0.34, ink, 3);
    }
  }
}
