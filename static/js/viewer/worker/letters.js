/** The colours' initials as pen strokes, to paint on faces. Plotly's own text floats, and shows through blocks. */

/** @import { Colour } from "../scene.js" */

const O = [-1.5, 5, 1.5, 5, 3.6, 2.6, 3.6, -2.6, 1.5, -5, -1.5, -5, -3.6, -2.6, -3.6, 2.6, -1.5, 5];
const P = [-3, -5, -3, 5, 1.5, 5, 3.2, 3.5, 3.2, 1.3, 1.5, -0.2, -3, -0.2];

/** @type {Record<Colour, number[][]>} Paths of x, y pairs, ten units tall. */
const STROKES = {
  red: [P, [0.3, -0.2, 3.2, -5]],
  orange: [O],
  yellow: [
    [-3.6, 5, 0, -0.3, 3.6, 5],
    [0, -0.3, 0, -5],
  ],
  green: [[3.2, 3.6, 1.5, 5, -1.5, 5, -3.6, 2.6, -3.6, -2.6, -1.5, -5, 1.8, -5, 3.6, -3.4, 3.6, -0.4, 0.6, -0.4]],
  blue: [P, [1.5, -0.2, 3.5, -1.6, 3.5, -3.6, 1.8, -5, -3, -5]],
  purple: [P],
};

/** @param {Colour} colour @param {number} height @param {number} [lift] How far above the middle. */
export function letterPaths(colour, height, lift = 0) {
  return STROKES[colour].map((path) => path.map((value, n) => (value * height) / 10 + (n % 2 ? lift : 0)));
}
