/** Live checks. They warn and never refuse, since the corpus itself breaks the first two. */

import { append } from "../lib/collections.js";
import { h } from "../lib/dom.js";
import { kbd } from "../lib/keys.js";
import { quote } from "./chips.js";
import { isAction } from "./graph.js";
import { entry } from "./widgets.js";

/** @import { Link } from "./graph.js" */
/** @import { Outline, Row } from "./outline.js" */
/** @import { Store } from "./store.js" */

/** @typedef {{id: string, text: string, link?: Link}} Warning */

const LISTED = 40;

/** @param {Row | undefined} row A group that mixes both has no kind. */
function kindOf(row) {
  const actions = row?.units.filter(isAction).length;
  return actions === 0 ? "speech" : actions === row?.units.length ? "action" : null;
}

/** The first unit needs no parent. A group hangs by its members, and they by it. @param {Outline} outline @param {Row} row */
function isAttached(outline, { id, units, group }) {
  const ends = [id, ...(group?.members ?? []), ...outline.holders(id).map((holder) => holder.id)];
  return units[0] === outline.graph.units[0] || ends.some((end) => outline.into(end).length);
}

/** @param {Store} store @param {Row} row @returns {Warning[]} */
function warningsAt(store, row) {
  const { outline } = store;
  const { id } = row;
  /** @type {Warning[]} */
  const found = [];
  // In a second pass, what cannot be changed is no cause for a warning.
  if (!outline.scheme.focus && !isAttached(outline, row)) found.push({ id, text: "No parent" });
  const sources = new Set();
  for (const link of outline.into(id)) {
    if (link.origin === "disputed" || outline.scheme.locksLink(link)) continue;
    if (sources.has(link.source)) found.push({ id, link, text: `Two links from ${outline.name(link.source)}` });
    sources.add(link.source);
    const { label, kinds } = store.relation(link.type);
    const [from, to] = [kindOf(outline.row(link.source)), kindOf(row)];
    if (from && to && kinds?.length && !kinds.includes(`${from}-${to}`)) {
      found.push({ id, link, text: `${label} is not expected from ${from} to ${to}` });
    }
  }
  return found;
}

export class Warnings {
  /** @type {Outline | null} */
  #checked = null;
  /** @type {Warning[]} */
  #all = [];
  /** @type {Map<string, string[]>} */
  #texts = new Map();

  /** @param {Store} store */
  constructor(store) {
    this.store = store;
  }

  #refresh() {
    const { store } = this;
    if (this.#checked === store.outline) return;
    this.#checked = store.outline;
    this.#all = store.scheme.asksLinks ? store.outline.rows.flatMap((row) => warningsAt(store, row)) : [];
    this.#texts = new Map();
    for (const { id, text } of this.#all) append(this.#texts, id, text);
  }

  get all() {
    this.#refresh();
    return this.#all;
  }

  /** @param {string} id */
  at(id) {
    this.#refresh();
    return this.#texts.get(id) ?? [];
  }

  /** @returns {import("./panel.js").Tab} */
  tab() {
    const { store } = this;
    /** @param {Warning} warning */
    const go = ({ id, link }) => store.select(id, link);
    /** @param {number} index */
    const firstFrom = (index) => this.all.findIndex(({ id }) => store.outline.at(id) >= index);
    const onOpen = () => this.all.length && go(this.all[Math.max(0, firstFrom(store.outline.at(store.selected) + 1))]);
    const render = () => {
      const { all } = this;
      if (!all.length) return [h("p", { class: "note" }, "Every unit has a parent, and nothing looks unusual.")];
      const start =
        all.length > LISTED
          ? Math.max(0, Math.min(all.length - LISTED, firstFrom(store.outline.at(store.selected)) - 2))
          : 0;
      const listed = all.slice(start, start + LISTED);
      const part = listed.length < all.length ? ` These are ${start + 1} to ${start + LISTED} of ${all.length}.` : "";
      return [
        h("p", { class: "note" }, kbd("Shift+w"), ` goes to the next one. None of them stops you.${part}`),
        h(
          "div",
          {},
          listed.map((warning) =>
            entry(
              () => go(warning),
              warning.id === store.selected,
              h("strong", { class: "warning-text" }, warning.text),
              quote(store, warning.id),
            ),
          ),
        ),
      ];
    };
    return { name: "Warnings", key: "Shift+w", count: () => this.all.length, render, onOpen };
  }
}
