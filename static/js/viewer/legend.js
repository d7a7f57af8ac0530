/** The line under the panes: what the marks and the colours mean, and what the Builder has left. */

import { h, svg } from "../lib/dom.js";
import { isWithin } from "./acts.js";
import { coatsOf } from "./paints.js";
import { countColours, isMove, keyOf, toWorld } from "./scene.js";

/** @import { Act } from "./acts.js" */
/** @import { Arena, Scene, World } from "./scene.js" */

const MOST_COLOURS = 8; // of more, only those in the scene are listed

/** @param {string} label @param {Record<string, string>} paths By class. */
function entry(label, paths) {
  const shapes = Object.entries(paths).map(([kind, d]) => svg("path", { class: kind, d }));
  return h("li", {}, svg("svg", { viewBox: "0 0 14 14", "aria-hidden": "true" }, shapes), label);
}

/** @param {HTMLElement} item @param {string} label */
function relabel(item, label) {
  /** @type {Text} */ (item.lastChild).data = label;
}

/** @param {Scene} scene @param {Arena} arena @param {Act[]} acts */
function listedColours({ start, layouts, events }, { colours }, acts) {
  if (colours.length <= MOST_COLOURS) return colours;
  const blocks = [...start, ...(layouts[0] ?? []), ...acts.flatMap(({ added }) => added)];
  const used = new Set([...blocks.map((block) => block[3]), ...events.filter(isMove).map((move) => move.colour)]);
  return colours.filter(({ name }) => used.has(name));
}

/** @param {Scene} scene @param {Arena} arena @param {Act[]} acts */
function createSlots(scene, arena, acts) {
  const coats = coatsOf(arena);
  // A swatch and a number are enough where anyone can name the colours.
  const isBrief = arena.colours.every(({ name, stock }) => coats[name].isPlain && stock !== undefined);
  return listedColours(scene, arena, acts).map(({ name, stock }) => {
    const isLimited = stock !== undefined;
    const letter = h("span", { "aria-hidden": "true" });
    const number = h("span", { hidden: !isLimited });
    number.style.width = `${String(stock).length}ch`;
    const label = h("bdi", { class: isBrief && "unseen" }, isLimited && " ", name);
    const element = h("li", { "data-colour": name, title: isLimited && `${name} blocks left` }, letter, number, label);
    return { name, stock, coat: coats[name], letter, number, element };
  });
}

/** Those of all the acts, since a legend that changed its height would move the camera. @param {Act[]} acts @param {Arena} arena */
function actEntries(acts, arena) {
  if (!acts.length) return [];
  const square = "M1.5 1.5h11v11h-11z";
  const recolours = acts.some(({ added, removed }) => {
    const emptied = toWorld(removed);
    return added.some((block) => emptied.has(keyOf(block)));
  });
  const strays = acts.some(({ added }) => added.some((block) => !isWithin(block, arena)));
  const ring = "M7 1a6 6 0 0 0 0 12a6 6 0 0 0 0-12";
  const corners = "M1 4.5V1h3.5m5 0H13v3.5m0 5V13H9.5m-5 0H1V9.5";
  return [
    entry("Added", { pale: square, frame: square, cross: "M4 7h6M7 4v6" }),
    entry("Removed", { taken: corners, pale: "M3.5 3.5h7v7h-7z", cross: "M4.7 7h4.6" }),
    recolours && entry("Changed", { pale: square, grey: "M1.5 1.5h8l-8 8z", frame: square }),
    entry("Out of sight", { "pale ring": ring, cross: "M4 7h6M7 4v6" }),
    strays && entry("Outside the region", { "pale ring": ring, cross: "M7 3.5v4.5M7 9.2v1.6" }),
  ].filter((item) => item !== false);
}

export function createLegend() {
  const square = "M1.5 1.5h11v11h-11z";
  const missing = entry("To place", { thin: square, solid: "M4.5 4.5h5v5h-5z" });
  const awaited = entry("To place", { grey: square, dot: "M7 5a2 2 0 0 0 0 4a2 2 0 0 0 0-4" });
  const wrong = entry("Wrong", { pale: square, cross: "M4 4l6 6m0-6l-6 6" });
  const placed = entry("Placed", { frame: square });
  const removed = entry("Removed", { frame: "M1.5 5V1.5H5m4 0h3.5V5m0 4v3.5H9m-4 0H1.5V9" });
  const builder = entry("Builder", { builder: "M7 1l5 12-5-3-5 3z" });
  const heading = h("span", { "aria-hidden": "true" });
  const inventory = h("ul");
  /** @type {ReturnType<typeof createSlots>} */
  let slots = [];
  /** @type {HTMLElement[]} */
  let ofActs = [];
  const marks = h("ul", { class: "viewer-legend", "aria-label": "Legend" });
  return {
    element: h("div", { class: "viewer-key" }, marks, h("div", { class: "viewer-inventory" }, heading, inventory)),
    /** @param {Scene} scene @param {Arena} arena @param {Act[]} acts */
    load(scene, arena, acts) {
      slots = createSlots(scene, arena, acts);
      ofActs = actEntries(acts, arena);
      marks.replaceChildren(...ofActs, missing, awaited, wrong, placed, removed, builder);
      const hasStock = slots.some(({ stock }) => stock !== undefined);
      relabel(builder, scene.roles.builder);
      heading.textContent = hasStock ? "Inventory" : "";
      inventory.ariaLabel = hasStock ? `The ${scene.roles.builder}'s inventory` : "Colours";
      inventory.replaceChildren(...slots.map((slot) => slot.element));
      // So many may scroll, which must be possible by keyboard.
      if (slots.length > MOST_COLOURS) inventory.tabIndex = 0;
      else inventory.removeAttribute("tabindex");
    },
    /**
     * @param {{world: World} & Record<"letters" | "overlaid" | "hasTarget" | "hasPose" | "last" | "isActing" | "isPointing", boolean>} state
     */
    update({ world, letters, overlaid, hasTarget, hasPose, last, isActing, isPointing }) {
      for (const item of ofActs) item.hidden = !isActing;
      placed.hidden = isActing;
      removed.hidden = isActing || isPointing;
      missing.hidden = !(hasTarget && overlaid);
      awaited.hidden = !(hasTarget && !overlaid);
      wrong.hidden = !hasTarget;
      builder.hidden = !hasPose;
      // A narrow box has one line for the legend, and drops what can be guessed.
      for (const item of [removed, builder]) item.classList.toggle("minor", hasTarget);
      relabel(placed, isPointing ? "Pointed at" : last ? "Last move" : "Moves");
      const used = countColours(world.values());
      for (const { name, stock, coat, letter, number } of slots) {
        letter.textContent = letters ? coat.letter : "";
        if (stock !== undefined) number.textContent = String(Math.max(0, stock - (used.get(name) ?? 0)));
      }
    },
  };
}
