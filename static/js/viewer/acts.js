/** What a Builder could do after a scene's last step (`annotator.world.shown_acts`), and what comes of it. */

import { difference, keyOf, toWorld } from "./scene.js";

/** @import { Arena, Block, Cell, Extent, Move, Scene, World } from "./scene.js" */

/**
 * @typedef {object} Act A cell whose colour changed is among both the removed and the added.
 * @property {string} text
 * @property {Move[]} moves
 * @property {Block[]} added
 * @property {Block[]} removed
 * @property {string} summary Of the effect, in words.
 * @property {string} [title] For the pane's caption.
 *
 * @typedef {object} Changes
 * @property {Block[]} added To cells that were empty.
 * @property {Block[]} taken From cells that are now empty.
 * @property {{block: Block, was: string}[]} recoloured
 */

/** @type {Changes} */
export const NO_CHANGES = { added: [], taken: [], recoloured: [] };

const FRAMED_BEYOND = 5; // cells outside the region. One wild block must not shrink every candidate to a speck.

/** @param {Cell | Block} cell @param {Arena} arena */
export const isWithin = ([x, y, z], { low, high }, margin = 0) =>
  [x, y, z].every((at, axis) => at >= low[axis] - margin && at <= high[axis] + margin);

/** @param {World} before @param {World} after @returns {Changes} */
export function changesBetween(before, after) {
  const fresh = difference(after, before);
  return {
    added: fresh.filter((block) => !before.has(keyOf(block))),
    taken: difference(before, after).filter((block) => !after.has(keyOf(block))),
    recoloured: fresh.flatMap((block) => {
      const old = before.get(keyOf(block));
      return old ? [{ block, was: old[3] }] : [];
    }),
  };
}

/**
 * @param {World} before
 * @param {Act} act
 * @param {number | null} played How many of its moves have been made, if they are being played.
 */
export function worldAfter(before, act, played) {
  const world = new Map(before);
  if (played === null) {
    for (const block of act.removed) world.delete(keyOf(block));
    return new Map([...world, ...toWorld(act.added)]);
  }
  for (const { kind, cell, colour } of act.moves.slice(0, played)) {
    if (kind === "pick") world.delete(keyOf(cell));
    else if (!world.has(keyOf(cell))) world.set(keyOf(cell), [...cell, colour]);
  }
  return world;
}

/** The scene, with a paint for each colour that the acts make up. @param {Scene} scene @param {Act[]} acts */
export function withColoursOf(scene, acts) {
  const { arena } = scene;
  const names = new Set(acts.flatMap(({ moves }) => moves.map(({ colour }) => colour)));
  for (const { name } of arena?.colours ?? []) names.delete(name);
  if (!arena || !names.size) return scene;
  const colours = [...arena.colours, ...[...names].sort().map((name) => ({ name }))];
  return { ...scene, arena: { ...arena, colours } };
}

/**
 * Room for every act at once, so that the camera keeps still between them.
 * @param {Extent[]} extents One a step. Steps that shared an array still do.
 * @param {Act[]} acts
 * @param {Arena | null} arena
 */
export function widened(extents, acts, arena) {
  const cells = acts.flatMap(({ moves }) => moves.map(({ cell }) => cell));
  const near = cells.filter((cell) => arena && isWithin(cell, arena, FRAMED_BEYOND));
  if (!near.length) return extents;
  const wider = new Map([...new Set(extents)].map((extent) => [extent, [...extent, ...near]]));
  return extents.map((extent) => wider.get(extent) ?? extent);
}
