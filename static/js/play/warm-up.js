/** The warm-up: copying a tiny structure teaches the building controls. It needs no server. */

import { make } from "../building/rules.js";
import { placeInWords } from "../building/telling.js";
import { Workbench } from "../building/workbench.js";
import { find, h, pageData } from "../lib/dom.js";
import { kbd } from "../lib/keys.js";
import { difference, keyOf, toWorld } from "../viewer/scene.js";
import { axesOf } from "../viewer/space.js";

/** @import { Arena, Block, Move } from "../viewer/scene.js" */

const LEAST_STOCK = 5;
const STEPS = 5;

/**
 * The game's colours and compass on a small floor, with enough blocks whatever its stock.
 * @param {Arena} arena @returns {Arena}
 */
function practiceArena(arena) {
  const colours = arena.colours.map((paint) =>
    paint.stock === undefined ? paint : { ...paint, stock: Math.max(LEAST_STOCK, paint.stock) },
  );
  return { ...arena, colours, low: [0, 1, 0], high: [4, 4, 4], movable: false };
}

const arena = practiceArena(pageData("warm-up-arena"));
const isTouch = matchMedia("(pointer: coarse)").matches;
const click = isTouch ? "Tap" : "Click";
const [first, second = first] = arena.colours.map(({ name }) => name);
const root = find("#warm-up");
const submits = [...(root.closest("form")?.querySelectorAll("button:not([type=button], [formnovalidate])") ?? [])];

/** @type {Move | undefined} */
let last;
let hasTurned = false;
let isDone = false;
const bench = new Workbench(find("#warm-up-world"), {
  arena,
  roles: pageData("warm-up-roles"),
  onMove(move) {
    make(world, move);
    last = move;
    render();
  },
  onLook() {
    if (hasTurned || bench.facing === opening) return;
    hasTurned = true;
    render();
  },
});
const opening = bench.facing;
// The first view shows the left sides of blocks.
const [rightX, , rightZ] = axesOf(opening)[0].map(Math.round);
/** @type {Block[]} */
const target = [
  [2, 1, 2, first],
  [2, 2, 2, second],
  [2 - rightX, 2, 2 - rightZ, second],
];
/** @type {Block} */
const stray = [2 + 2 * rightX, 1, 2 + 2 * rightZ, first];
const world = toWorld([stray]);

/** @param {Block} block */
const where = (block) => h("span", { class: "unseen" }, ` It belongs at ${placeInWords(block, arena, bench.facing)}.`);

/** @param {string} colour */
function choose(colour) {
  const number = colour === first ? "1" : "2";
  return ["Choose ", h("bdi", {}, colour), isTouch ? " below" : [" with ", kbd(number)]].flat();
}

/** @param {Block} block */
function howToPickUp(block) {
  const how = isTouch ? ["Choose “Pick up” and tap it."] : ["Right-click it, or aim at it and press ", kbd("x"), "."];
  const place = h("span", { class: "unseen" }, ` It is at ${placeInWords(block, arena, bench.facing)}.`);
  return ["Pick up the block with a cross. ", ...how, place];
}

/** The number of the step, and what to do. @returns {[number, (string | Node)[]]} */
function advice() {
  const wrong = difference(world, toWorld(target));
  const next = target.findIndex((block) => world.get(keyOf(block))?.[3] !== block[3]);
  const slip = wrong.find((block) => keyOf(block) !== keyOf(stray));
  if (slip) return [next < 0 ? 4 : next + 1, ["Not quite. ", ...howToPickUp(slip)]];
  const ways = [
    `, then ${click.toLowerCase()} the middle square of the floor.`,
    `, then ${click.toLowerCase()} the top of that block.`,
    `, then ${click.toLowerCase()} the side of the upper block, as the target shows.`,
  ];
  if (next >= 0) return [next + 1, [...choose(target[next][3]), ways[next], where(target[next])]];
  if (wrong.length) return [4, [...howToPickUp(wrong[0]), " Blocks never fall, so one can be left to float."]];
  const how = isTouch ? ["Tap ↻ or ↺"] : ["Press ", kbd("a"), " or ", kbd("d")];
  if (!hasTurned)
    return [5, [...how, ", or drag, to look from another side. Left and right are always as you see them."]];
  return [STEPS + 1, ["Well done. You are ready to play."]];
}

function render() {
  bench.show(world, { last, target });
  if (isDone) return;
  const [step, words] = advice();
  isDone = step > STEPS;
  const line = find("#warm-up-advice");
  line.replaceChildren(h("strong", {}, isDone ? "" : `Step ${step} of ${STEPS}. `), ...words);
  for (const button of submits) button.toggleAttribute("disabled", !isDone);
  if (isDone && submits[0] instanceof HTMLElement) submits[0].focus();
}

render();
