/** A picture as 2D plans, one a layer, for browsers without WebGL. Each is seen from above, never from below. */

import { h, svg } from "../lib/dom.js";
import { cornersOf, floorOf, keyOf, toWorld } from "./scene.js";
import { add, axesOf, centreOf, clamp, dot, least, most, scale } from "./space.js";

/** @import { Picture } from "./picture.js" */
/** @import { Look } from "./worker/model.js" */
/** @import { Block, Cell, Extent } from "./scene.js" */
/** @import { Vector } from "./space.js" */

const GAP = 8;
const CAPTION = 18;
const SMALLEST_CELL = 11;
const LARGEST_CELL = 36;

/**
 * The largest cell, in pixels, at which all the plans fit. Below the smallest, the pane scrolls.
 * @param {number} plans @param {number} columns @param {number} rows @param {{width: number, height: number}} room
 */
function cellSize(plans, columns, rows, { width, height }) {
  for (let size = LARGEST_CELL; size > SMALLEST_CELL; size--) {
    const across = Math.floor((width - GAP) / (columns * size + GAP));
    if (across > 0 && Math.ceil(plans / across) * (rows * size + CAPTION + GAP) + GAP <= height) return size;
  }
  return SMALLEST_CELL;
}

/**
 * The cell of a plan that lies under the pointer, filled or not.
 * @param {MouseEvent} event @param {number} facing
 * @returns {Cell | null}
 */
export function cellInPlans({ clientX, clientY }, facing) {
  const plan = document.elementFromPoint(clientX, clientY)?.closest("[data-layer]");
  if (!(plan instanceof SVGSVGElement)) return null;
  const onPage = new DOMPoint(clientX, clientY).matrixTransform(plan.getScreenCTM()?.inverse());
  const [right, , forward] = axesOf(facing);
  const [x, , z] = add(scale(right, onPage.x), forward, -onPage.y).map(Math.floor);
  return [x, Number(plan.dataset.layer), z];
}

/**
 * @param {Picture} picture
 * @param {Extent} extent What the plans must hold. Panes share it, so their plans match.
 * @param {Look} look Its `facing` is the yaw that points up the page.
 * @param {{width: number, height: number}} room
 */
export function drawPlans(picture, extent, { arena, coats, facing, letters }, room) {
  const floor = floorOf(arena);
  const [right, , forward] = axesOf(facing);
  /** @param {Vector} point */
  const onPage = (point) => [dot(point, right), -dot(point, forward)];
  /** @param {Extent[number]} block */
  const cornerOf = (block) => onPage(centreOf(block)).map(Math.floor);

  const all = [...extent, ...picture.placed, ...picture.removed];
  const corners = (all.length ? all : cornersOf(arena, 1)).map(cornerOf);
  const [left, top] = [0, 1].map((axis) => least(corners.map((corner) => corner[axis])) - 1);
  const [columns, rows] = [left, top].map((low, axis) => most(corners.map((corner) => corner[axis])) + 2 - low);
  const layers = [...new Set([floor, ...all.map((block) => block[1])])].sort((a, b) => a - b);
  const size = cellSize(layers.length, columns, rows, room);
  const grid = [
    ...Array.from({ length: columns + 1 }, (_, n) => `M${left + n} ${top}v${rows}`),
    ...Array.from({ length: rows + 1 }, (_, n) => `M${left} ${top + n}h${columns}`),
  ].join("");
  const limits = cornersOf(arena).map(cornerOf);
  const [[x0, x1], [y0, y1]] = [0, 1].map((axis) => [least, most].map((end) => end(limits.map((at) => at[axis]))));
  const crossed = toWorld(picture.wrong);

  /** @param {Block} block @param {string} kind @param {number} side */
  const square = (block, kind, side) => {
    const [x, y] = cornerOf(block).map((low) => low + (1 - side) / 2);
    return svg("rect", {
      class: kind,
      "data-colour": block[3],
      "data-cell": keyOf(block),
      x,
      y,
      width: side,
      height: side,
    });
  };
  /** @param {Block} block @param {number} height @param {number} [lift] */
  const letter = (block, height, lift = 0) => {
    const [x, y] = cornerOf(block).map((low, axis) => low + 0.5 - axis * lift);
    return letters && svg("text", { "data-colour": block[3], x, y, "font-size": height }, coats[block[3]].letter);
  };
  /** @param {Block} block */
  const cross = (block) =>
    svg("path", { class: "cross", "data-colour": block[3], d: `M${cornerOf(block)}m.15 .15l.7 .7m0 -.7l-.7 .7` });
  /** @param {Block} block */
  const spot = (block) => {
    const [x, y] = cornerOf(block);
    return svg("circle", { class: "dot", cx: x + (letters ? 0.82 : 0.5), cy: y + (letters ? 0.18 : 0.5), r: 0.12 });
  };
  /** @param {Block} block @param {string} path Across its cell. */
  const sign = (block, path) =>
    svg("path", { class: "sign", "data-colour": block[3], d: `M${cornerOf(block)}${path}` });
  const plus = letters ? "m.68 .2h.24m-.12 -.12v.24" : "m.25 .5h.5m-.25 -.25v.5";
  /** @param {Block} block @param {string} was */
  const corner = (block, was) =>
    svg("path", { class: "block was", "data-colour": was, d: `M${cornerOf(block)}m.03 .03h.55l-.55 .55z` });
  const { added, taken, recoloured } = picture.changes;
  const builder = () => {
    if (!picture.pose) return null;
    // A Builder who stands beyond the plan is drawn at its edge.
    const [x, y] = onPage([picture.pose.x, 0, picture.pose.z]);
    const at = [clamp(x, left + 0.5, left + columns - 0.5), clamp(y, top + 0.5, top + rows - 0.5)];
    const transform = `translate(${at}) rotate(${picture.pose.yaw - facing})`;
    return svg("path", { class: "builder", d: "M0 -.48L.36 .4L0 .2L-.36 .4Z", transform });
  };

  return layers.map((y) => {
    /** @param {Iterable<Block>} blocks */
    const here = (blocks) => [...blocks].filter((block) => block[1] === y);
    const plan = svg(
      "svg",
      {
        viewBox: `${left} ${top} ${columns} ${rows}`,
        width: columns * size,
        height: rows * size,
        "aria-hidden": "true",
        "data-layer": y,
      },
      svg("path", { class: "grid", d: grid }),
      svg("path", { class: "limit", d: `M${x0} ${y0}H${x1 + 1}V${y1 + 1}H${x0}Z` }),
      here(picture.world.values()).flatMap((block) => [
        square(block, "block", 0.94),
        crossed.has(keyOf(block)) ? letter(block, 0.4, 0.28) : letter(block, 0.7),
      ]),
      here(picture.wrong).map(cross),
      here(picture.awaited).map(spot),
      here(picture.missing).flatMap((block) => [
        !picture.world.has(keyOf(block)) && square(block, "outline", 0.88),
        square(block, "block missing", letters ? 0.58 : 0.4),
        letter(block, 0.5),
      ]),
      here([...picture.placed, ...(picture.pointed ?? [])]).map((block) => square(block, "frame", 1)),
      here(picture.cursor ? [picture.cursor] : []).map((block) => square(block, "cursor", 0.6)),
      here(picture.removed).flatMap((block) => [square(block, "outline", 0.68), square(block, "frame removed", 1)]),
      here(added).flatMap((block) => [square(block, "frame", 1), sign(block, plus)]),
      recoloured.flatMap(({ block, was }) => (block[1] === y ? [corner(block, was), square(block, "frame", 1)] : [])),
      here(taken).flatMap((block) => [
        square(block, "frame removed taken", 0.94),
        square(block, "block", 0.56),
        letter(block, 0.5) || sign(block, "m.32 .5h.36"),
      ]),
      y === floor && builder(),
    );
    return h("div", { class: "viewer-plan" }, h("div", {}, y === floor ? "Ground" : `Layer ${y - floor + 1}`), plan);
  });
}
