/** Letters as pen strokes, to paint on faces. Plotly's own text floats, and shows through blocks. */

/** @import { Coat } from "../paints.js" */
/** @import { Face, Mesh } from "./mesh.js" */

const O = "-1.5 5 1.5 5 3.6 2.6 3.6 -2.6 1.5 -5 -1.5 -5 -3.6 -2.6 -3.6 2.6 -1.5 5";
const P = "-3 -5 -3 5 1.5 5 3.2 3.5 3.2 1.3 1.5 -0.2 -3 -0.2";
const C = "3.2 3.6 1.5 5 -1.5 5 -3.6 2.6 -3.6 -2.6 -1.5 -5 1.8 -5 3.6 -3.4";
const F = "3 5 -3 5 -3 -5, -3 0.2 2 0.2";

/** @type {Record<string, string>} Paths of x and y, ten units tall, with commas between the paths. */
const STROKES = {
  A: "-3.8 -5 0 5 3.8 -5, -2.4 -1.6 2.4 -1.6",
  B: `${P}, 1.5 -0.2 3.5 -1.6 3.5 -3.6 1.8 -5 -3 -5`,
  C,
  D: "-3 -5 -3 5 1 5 3.6 2.4 3.6 -2.4 1 -5 -3 -5",
  E: `${F}, -3 -5 3 -5`,
  F,
  G: `${C} 3.6 -0.4 0.6 -0.4`,
  H: "-3.2 5 -3.2 -5, 3.2 5 3.2 -5, -3.2 0 3.2 0",
  I: "0 5 0 -5, -2 5 2 5, -2 -5 2 -5",
  J: "2.6 5 2.6 -3 0.8 -5 -1.2 -5 -3 -3",
  K: "-3 5 -3 -5, 3.2 5 -3 -1.2, -0.8 1 3.4 -5",
  L: "-2.8 5 -2.8 -5 3.2 -5",
  M: "-4 -5 -4 5 0 -1.6 4 5 4 -5",
  N: "-3.2 -5 -3.2 5 3.2 -5 3.2 5",
  O,
  P,
  Q: `${O}, 0.6 -2 4 -5.6`,
  R: `${P}, 0.3 -0.2 3.2 -5`,
  S: "3.2 3.6 1.6 5 -1.6 5 -3.2 3.4 -3.2 1.6 -1.6 0.4 1.6 -0.4 3.2 -1.6 3.2 -3.4 1.6 -5 -1.6 -5 -3.2 -3.6",
  T: "-3.6 5 3.6 5, 0 5 0 -5",
  U: "-3.3 5 -3.3 -3 -1.4 -5 1.4 -5 3.3 -3 3.3 5",
  V: "-3.8 5 0 -5 3.8 5",
  W: "-4.8 5 -2.6 -5 0 2.4 2.6 -5 4.8 5",
  X: "-3.5 5 3.5 -5, 3.5 5 -3.5 -5",
  Y: "-3.6 5 0 -0.3 3.6 5, 0 -0.3 0 -5",
  Z: "-3.2 5 3.2 5 -3.2 -5 3.2 -5",
  2: "-3 3.2 -1.4 5 1.4 5 3 3.4 3 1.4 -3 -5 3.2 -5",
  3: "-3 5 3 5 -0.4 0.8 1.6 0.6 3.2 -1 3.2 -3.4 1.6 -5 -1.6 -5 -3.2 -3.6",
  4: "1.8 -5 1.8 5 -3.6 -2.2 3.6 -2.2",
  5: "3 5 -2.6 5 -3 0.8 1.6 0.8 3.2 -0.8 3.2 -3.4 1.6 -5 -3 -5",
  6: "1.8 5 -0.6 4.4 -3.2 0.4 -3.2 -3.4 -1.6 -5 1.6 -5 3.2 -3.4 3.2 -1 1.6 0.6 -3.2 0.4",
  7: "-3.2 5 3.2 5 -1 -5",
  8: "0 0.4 -2.8 2 -2.8 3.8 -1.4 5 1.4 5 2.8 3.8 2.8 2 -3.2 -1.4 -3.2 -3.6 -1.6 -5 1.6 -5 3.2 -3.6 3.2 -1.4 0 0.4",
  9: "-1.8 -5 0.6 -4.4 3.2 -0.4 3.2 3.4 1.6 5 -1.6 5 -3.2 3.4 -3.2 1 -1.6 -0.6 3.2 -0.4",
};

const PATHS = new Map(
  Object.entries(STROKES).map(([letter, paths]) => [
    letter,
    paths.split(", ").map((path) => path.split(" ").map(Number)),
  ]),
);

/** @param {string} letter @param {number} height @param {number} [lift] How far above the middle. */
export function letterPaths(letter, height, lift = 0) {
  return (PATHS.get(letter) ?? []).map((path) => path.map((value, n) => (value * height) / 10 + (n % 2 ? lift : 0)));
}

/** @param {Mesh} mesh @param {Face} face @param {Coat} coat @param {number} height @param {number} [lift] */
export function drawLetter(mesh, face, { letter, ink }, height, lift) {
  for (const path of letterPaths(letter, height, lift)) mesh.stroke(face, path, height * 0.17, ink, 3);
}
