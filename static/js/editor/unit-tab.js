/** The selected unit: its current link with that type's guidance, its other links, and what can be done to it. */

import { h } from "../lib/dom.js";
import { count } from "../lib/words.js";
import { chip, provenance, quote } from "./chips.js";
import { guidanceOn } from "./types-tab.js";
import { entry, keyButton } from "./widgets.js";

/** @import { Command } from "./commands.js" */
/** @import { Link } from "./graph.js" */
/** @import { Store } from "./store.js" */

/** @param {Store} store @param {Link} link A link with the text at both of its ends. */
export function linkCard(store, link) {
  return h(
    "div",
    { class: "link-card" },
    quote(store, link.source),
    h("p", { class: "row" }, chip(store, link), h("span", { class: "note" }, provenance(link))),
    quote(store, link.target),
  );
}

/** @param {Store} store */
function introduction({ graph, readOnly }) {
  const steps = [
    "Select the unit that a link leads to.",
    "Type how many rows up its source is, then the type's letter: 2 R is a Result from two rows up. Or drag from source to target, then click a type.",
    "A letter alone relabels the selected link, and ⌫ deletes it.",
    ...(graph.links.some(({ origin }) => origin === "suggested")
      ? ["Enter accepts a dashed suggestion. If it is wrong, just draw the right link, which replaces it."]
      : []),
  ];
  return [
    h("p", {}, `${count(graph.units.length, "unit")}, ${count(graph.links.length, "link")}.`),
    readOnly
      ? h("p", { class: "note" }, "Select a unit to see its links.")
      : h("ol", { class: "note steps" }, ...steps.map((step) => h("li", {}, step))),
  ];
}

/**
 * @param {Store} store
 * @param {Command[]} commands
 * @param {(id: string) => string[]} warnings
 * @param {() => import("../lib/dom.js").Child[]} labels What it shows instead while the keys give labels.
 * @returns {import("./panel.js").Tab}
 */
export function unitTab(store, commands, warnings, labels) {
  const bar = h("div", { class: "row tight" });
  /** Most changes leave the buttons as they are, which saves laying them out. */
  function buttons() {
    const wanted = commands.map(({ button, keys, run, possible }) => keyButton(button, keys[0], run, possible()));
    if (wanted.some((button, index) => !button.isEqualNode(bar.children.item(index)))) bar.replaceChildren(...wanted);
    return bar;
  }
  function render() {
    const { outline, selected, link } = store;
    const canReshape = !store.readOnly && !store.scheme.focus;
    if (store.mode === "labels") return [canReshape && buttons(), ...labels()];
    if (!selected) return introduction(store);
    const others = [...outline.into(selected), ...outline.from(selected)].filter((other) => other !== link);
    return [
      canReshape && buttons(),
      warnings(selected).map((warning) => h("p", { class: "notice warning" }, warning)),
      link ? linkCard(store, link) : h("div", { class: "link-card" }, quote(store, selected)),
      link && guidanceOn(store.relation(link.type)),
      h(
        "div",
        {},
        others.map((other) => {
          const incoming = other.target === selected;
          const far = quote(store, incoming ? other.source : other.target);
          return entry(
            () => store.select(other.target, other),
            false,
            chip(store, other),
            incoming ? "from" : "to",
            far,
          );
        }),
      ),
    ];
  }
  return { name: "Unit", key: "Shift+u", render };
}
