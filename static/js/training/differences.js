/** The page of a graph's differences: going from one to the next, with the world as it stood. */

import { find } from "../lib/dom.js";
import { bindKeys, kbd } from "../lib/keys.js";

/** @import { Viewer } from "../viewer/viewer.js" */
/** @import { Cell } from "../viewer/scene.js" */

const REST_MS = 120; // drawing is slow, so it waits until the keys rest

/** @param {string} selector @param {ParentNode} [root] */
const all = (selector, root = document) => /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)]);
/** @param {string} [written] */
const numbers = (written = "") => written.split(" ").filter(Boolean).map(Number);

const rows = all(".compared-unit");
const notable = all(".compared-unit:is(.differs, .remarked)");
/** @type {HTMLElement | undefined} */
let selected;
/** @type {Viewer | undefined} */
let viewer;
let timer = 0;

function showWorld() {
  if (!viewer || !selected) return;
  const blocks = all("[data-blocks][aria-pressed=true]", selected)[0]?.dataset.blocks;
  viewer.setStep(Number(selected.dataset.step));
  viewer.highlight(numbers(selected.dataset.moves));
  viewer.point(blocks ? { cells: /** @type {Cell[]} */ (blocks.split(",").map(numbers)), cursor: null } : null);
}

/** @param {HTMLElement | undefined} row */
function select(row) {
  if (!row) return;
  selected = row;
  const sources = all("[data-source]", row).map((mark) => rows[Number(mark.dataset.source)]);
  for (const each of rows) {
    each.classList.toggle("selected", each === row);
    each.classList.toggle("source", each !== row && sources.includes(each));
  }
  clearTimeout(timer);
  timer = setTimeout(showWorld, REST_MS);
}

/** @param {HTMLElement | undefined} row */
function goTo(row) {
  select(row);
  row?.scrollIntoView({ block: "nearest" });
}

/** @param {HTMLElement[]} among @param {1 | -1} way */
function neighbour(among, way) {
  const here = selected ? rows.indexOf(selected) : -1;
  const beyond = among.filter((row) => (rows.indexOf(row) - here) * way > 0);
  return beyond.at(way > 0 ? 0 : -1);
}

const shown = () => rows.filter((row) => row.checkVisibility());
const nextDifference = () => goTo(neighbour(notable, 1) ?? notable[0]);

function reply() {
  const fold = selected?.querySelector("details");
  if (!fold) return;
  fold.open = true;
  find("textarea", fold).focus();
}

for (const mark of all("[data-relation]")) mark.style.setProperty("--relation", mark.dataset.relation ?? "");
for (const row of rows) row.addEventListener("click", () => select(row));
for (const button of all("[data-blocks]")) {
  button.addEventListener("click", () => {
    const wasPressed = button.ariaPressed === "true";
    for (const each of all("[data-blocks]")) each.ariaPressed = String(each === button && !wasPressed);
  });
}
const next = find("#next-difference");
next.append(" ", kbd("n"));
next.toggleAttribute("disabled", !notable.length);
next.addEventListener("click", nextDifference);
bindKeys("Differences", [
  { keys: ["ArrowDown"], label: "Next unit", run: () => goTo(neighbour(shown(), 1)) },
  { keys: ["ArrowUp"], label: "Previous unit", run: () => goTo(neighbour(shown(), -1)) },
  { keys: ["n"], label: "Next difference or comment", run: nextDifference },
  { keys: ["p"], label: "Previous difference or comment", run: () => goTo(neighbour(notable, -1)) },
  { keys: ["r"], label: "Reply here", run: reply },
]);
const named = rows.find((row) => `#${row.id}` === location.hash);
goTo(named ?? rows.find((row) => row.querySelector(".said .badge")) ?? notable[0] ?? rows[0]);

const world = document.getElementById("viewer");
if (world) {
  const [{ fetchScene }, { Viewer }] = await Promise.all([
    import("../viewer/fetch-scene.js"),
    import("../viewer/viewer.js"),
  ]);
  const scene = await fetchScene(world.dataset.scene ?? "", world);
  if (scene) {
    viewer = new Viewer(world, { compact: true });
    viewer.load(scene);
    showWorld();
  }
}
