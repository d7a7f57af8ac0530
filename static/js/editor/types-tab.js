/** Each relation type's guidance and example, with its count and its filter. */

import { toggled } from "../lib/collections.js";
import { h } from "../lib/dom.js";
import { kbd } from "../lib/keys.js";
import { tinted } from "./chips.js";

/** @import { Relation, Store } from "./store.js" */

/** @param {Relation} relation When to use it, with an example. */
export function guidanceOn({ guidance = "This type is not in the project's set.", example }) {
  return h("p", { class: "note" }, guidance, " ", example && h("i", { class: "example" }, example.join(" → ")));
}

/** @param {Store} store @param {string | null} editUrl @returns {import("./panel.js").Tab} */
export function typesTab(store, editUrl) {
  function render() {
    const counts = new Map(store.relations.map(({ name }) => [name, 0]));
    for (const { type } of store.graph.links) counts.set(type, (counts.get(type) ?? 0) + 1);
    const sections = [...counts].map(([name, count]) => {
      const relation = store.relation(name);
      const onchange = () => store.set({ filter: toggled(store.filter, name) });
      const box = h("input", {
        type: "checkbox",
        checked: store.filter.has(name),
        "aria-label": `Filter by ${relation.label}`,
        onchange,
      });
      return h(
        "section",
        { class: "guide" },
        h(
          "div",
          { class: "row" },
          relation.key && kbd(relation.key),
          tinted(h("h2", {}, relation.label), relation.colour),
          h("span", { class: "note" }, count),
          h("label", { class: "check note push" }, box, "Filter"),
        ),
        guidanceOn(relation),
      );
    });
    return [sections, editUrl && h("a", { href: editUrl }, "Edit the project's relation types")];
  }
  return { name: "Types", key: "Shift+t", render, takesFocus: true, takesArrows: true };
}
