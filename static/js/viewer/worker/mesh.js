/** Flat-coloured shapes, gathered into one opaque `mesh3d`: Plotly does not sort transparent faces by depth. */

import { add, axesOf, dot, scale } from "../space.js";

/** @import { Rgb } from "../paints.js" */
/** @import { Vector } from "../space.js" */

/**
 * @typedef {object} Face A square seen from outside its cube.
 * @property {Vector} centre
 * @property {Vector} right Half its width.
 * @property {Vector} up Half its height.
 * @property {Vector} normal
 */

const LAYER = 0.006; // between coats of paint on a face: enough for the depth buffer, too little to see

/**
 * Plotly's (x, y, z) is Minecraft's (z, x, y). The obvious (x, z, y) is a mirror image.
 * @param {Vector} point
 */
export const toPlotly = ([x, y, z]) => ({ x: z, y: x, z: y });

/**
 * Light is baked in, so a colour looks the same from every camera. Darker sides turn orange brown.
 * @param {Vector} normal
 */
export const lightOn = ([x, y, z]) => (y < 0 ? 0.62 : 1) * y * y + 0.91 * z * z + 0.82 * x * x;

/** @param {Rgb} colour @param {number} light */
export const shade = (colour, light) => colour.map((channel) => channel * light);

/**
 * The six faces of a box.
 * @param {Vector} centre
 * @param {Vector} size Along `axes`.
 * @param {Vector[]} [axes] Right, up and forward. The top face reads upright to someone who looks forward.
 * @returns {Face[]}
 */
export function facesOf(centre, size, axes = axesOf(0)) {
  const [right, up, forward] = axes.map((axis, n) => scale(axis, size[n] / 2));
  const [left, down, back] = [right, up, forward].map((half) => scale(half, -1));
  return [
    [up, right, forward],
    [down, right, back],
    [back, right, up],
    [forward, left, up],
    [right, forward, up],
    [left, back, up],
  ].map(([out, right, up]) => ({ centre: add(centre, out), right, up, normal: scale(out, dot(out, out) ** -0.5) }));
}

export class Mesh {
  /** @type {Record<"x" | "y" | "z" | "i" | "j" | "k", number[]>} */
  #arrays = { x: [], y: [], z: [], i: [], j: [], k: [] };
  /** @type {string[]} */
  #colours = [];
  #origin;

  /** @param {Vector} origin The point that Plotly takes for (0, 0, 0). */
  constructor(origin) {
    this.#origin = toPlotly(origin);
  }

  /** @param {Vector[]} corners Of a convex polygon, in order. @param {Rgb} colour */
  polygon(corners, colour) {
    const { x, y, z, i, j, k } = this.#arrays;
    const first = x.length;
    const css = `rgb(${colour.map(Math.round)})`;
    for (const point of corners.map(toPlotly)) {
      x.push(point.x - this.#origin.x);
      y.push(point.y - this.#origin.y);
      z.push(point.z - this.#origin.z);
    }
    for (let n = 2; n < corners.length; n++) {
      i.push(first);
      j.push(first + n - 1);
      k.push(first + n);
      this.#colours.push(css);
    }
  }

  /** @param {Face} face @param {number[][]} corners From -1 to 1 across it. @param {Rgb} colour @param {number} coat */
  paint({ centre, right, up, normal }, corners, colour, coat) {
    const origin = add(centre, normal, coat * LAYER);
    const points = corners.map(([u, v]) => add(add(origin, right, u), up, v));
    this.polygon(points, colour);
  }

  /** @param {Face} face @param {number} size As a share of it. @param {Rgb} colour @param {number} coat */
  square(face, size, colour, coat) {
    const corners = [-size, size, size, -size].map((u, n) => [u, n < 2 ? -size : size]);
    this.paint(face, corners, colour, coat);
  }

  /**
   * @param {Face} face
   * @param {number[]} path u, v, u, v, …
   * @param {number} width
   * @param {Rgb} colour
   * @param {number} coat
   */
  stroke(face, path, width, colour, coat) {
    for (let n = 2; n < path.length; n += 2) {
      const [u0, v0, u1, v1] = path.slice(n - 2, n + 2);
      const half = width / 2 / Math.hypot(u1 - u0, v1 - v0);
      const [du, dv] = [(u1 - u0) * half, (v1 - v0) * half];
      // Each piece runs a little past its ends, which closes the joints.
      const [eu, ev] = [du / 2, dv / 2];
      const corners = [
        [u0 - eu - dv, v0 - ev + du],
        [u0 - eu + dv, v0 - ev - du],
        [u1 + eu + dv, v1 + ev - du],
        [u1 + eu - dv, v1 + ev + du],
      ];
      this.paint(face, corners, colour, coat);
    }
  }

  /** @param {Vector} centre @param {Vector} size @param {Rgb} colour @param {Vector[]} [axes] */
  box(centre, size, colour, axes) {
    for (const face of facesOf(centre, size, axes)) this.square(face, 1, shade(colour, lightOn(face.normal)), 0);
  }

  /**
   * The edges of a cube.
   * @param {Vector} centre
   * @param {number} size
   * @param {number} width
   * @param {Rgb} colour
   * @param {number} [gap] The share of each edge to leave out of its middle.
   */
  wire(centre, size, width, colour, gap = 0) {
    const half = size / 2;
    const ends = [-half - width / 2, -half * gap, half * gap, half + width / 2];
    const spans = gap ? [ends.slice(0, 2), ends.slice(2)] : [[ends[0], ends[3]]];
    for (let edge = 0; edge < 12; edge++) {
      /** @param {number} along @param {number} a @param {number} b */
      const at = (along, a, b) => {
        const offset = [along, (edge & 1 ? half : -half) + a, (edge & 2 ? half : -half) + b];
        const axis = edge >> 2;
        return add(centre, [offset[axis], offset[(axis + 1) % 3], offset[(axis + 2) % 3]]);
      };
      // Two crossed ribbons look like a bar from any side, with a third of the triangles.
      const w = width / 2;
      for (const [from, to] of spans) {
        for (const b of [w, -w]) this.polygon([at(from, w, b), at(to, w, b), at(to, -w, -b), at(from, -w, -b)], colour);
      }
    }
  }

  trace() {
    return {
      type: "mesh3d",
      ...this.#arrays,
      facecolor: this.#colours,
      lighting: { ambient: 1, diffuse: 0, specular: 0, fresnel: 0 },
      hoverinfo: "skip",
    };
  }
}
