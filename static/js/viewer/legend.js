/** The line under the panes: what the marks mean, and what the Builder has left. */

import { h, svg } from "../lib/dom.js";
import { COLOURS, inStock, letterOf } from "./scene.js";

/** @import { World } from "./scene.js" */

/** @param {string} label @param {Record<string, string>} paths By class. */
function entry(label, paths) {
  const shapes = Object.entries(paths).map(([kind, d]) => svg("path", { class: kind, d }));
  return h("li", {}, svg("svg", { viewBox: "0 0 14 14", "aria-hidden": "true" }, shapes), label);
}

export function createLegend() {
  const square = "M1.5 1.5h11v11h-11z";
  const missing = entry("To place", { thin: square, solid: "M4.5 4.5h5v5h-5z" });
  const awaited = entry("To place", { grey: square, dot: "M7 5a2 2 0 0 0 0 4a2 2 0 0 0 0-4" });
  const wrong = entry("Wrong", { pale: square, cross: "M4 4l6 6m0-6l-6 6" });
  const placed = entry("Placed", { frame: square });
  const removed = entry("Removed", { frame: "M1.5 5V1.5H5m4 0h3.5V5m0 4v3.5H9m-4 0H1.5V9" });
  const builder = entry("Builder", { builder: "M7 1l5 12-5-3-5 3z" });
  const slots = COLOURS.map((colour) => {
    const [letter, number] = [h("span", { "aria-hidden": "true" }), h("span")];
    const name = h("span", { class: "unseen" }, ` ${colour}`);
    const element = h("li", { "data-colour": colour, title: `${colour} blocks left` }, letter, number, name);
    return { colour, letter, number, element };
  });
  const inventory = h(
    "ul",
    { "aria-label": "The Builder's inventory" },
    slots.map((slot) => slot.element),
  );
  return {
    element: h(
      "div",
      { class: "viewer-key" },
      h("ul", { class: "viewer-legend", "aria-label": "Legend" }, missing, awaited, wrong, placed, removed, builder),
      h("div", { class: "viewer-inventory" }, h("span", { "aria-hidden": "true" }, "Inventory"), inventory),
    ),
    /**
     * @param {{world: World} & Record<"letters" | "overlaid" | "hasTarget" | "hasPose" | "last", boolean>} state
     */
    update({ world, letters, overlaid, hasTarget, hasPose, last }) {
      missing.hidden = !(hasTarget && overlaid);
      awaited.hidden = !(hasTarget && !overlaid);
      wrong.hidden = !hasTarget;
      builder.hidden = !hasPose;
      // A narrow box has one line for the legend, and drops what can be guessed.
      for (const item of [removed, builder]) item.classList.toggle("minor", hasTarget);
      /** @type {Text} */ (placed.lastChild).data = last ? "Last move" : "Moves";
      for (const { colour, letter, number } of slots) {
        letter.textContent = letters ? letterOf(colour) : "";
        number.textContent = String(inStock(world, colour));
      }
    },
  };
}
