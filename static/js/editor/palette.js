/** The bar under the rows: what is happening, what can be done to the link, and every type with its key. */

import { toggled } from "../lib/collections.js";
import { find, h } from "../lib/dom.js";
import { bindKeys, kbd } from "../lib/keys.js";
import { quote, tinted } from "./chips.js";
import { chooseType, replaceable } from "./commands.js";
import { keyButton } from "./widgets.js";

/** @import { Command } from "./commands.js" */
/** @import { Panel } from "./panel.js" */
/** @import { Review } from "./review.js" */
/** @import { Store } from "./store.js" */

/**
 * @param {Store} store
 * @param {string | null | undefined} hint The open tab's.
 * @param {string | null} advice On labels.
 * @param {boolean} movedOn Whether another unit has been selected since the notice came.
 */
function status(store, hint, advice, movedOn) {
  const { notice, source, selected, link, typed, filter, marked, readOnly, scheme } = store;
  if (notice?.refused) return [notice.text];
  const suggestion = replaceable(store);
  if (source) {
    const asking = ["Choose a type for the link from ", quote(store, source)];
    if (!suggestion) return asking;
    return [...asking, h("br"), `It replaces ${store.relation(suggestion.type).label}. Enter keeps both.`];
  }
  if (typed) return ["Type how many rows below the source is."];
  if (marked.size) return [`${marked.size} marked. Group with the selected unit: `, kbd("Shift+g")];
  if (filter.size) {
    const labels = [...filter].map((type) => store.relation(type).label).join(", ");
    return [kbd("Escape"), " shows all. ", kbd("}"), ` goes to the next ${labels}.`];
  }
  // One key goes on to another unit, so what to do there is said beside what was done.
  if (advice && !readOnly && !store.cursor) {
    return [notice && h("span", { class: "quote" }, notice.text), h("span", {}, hint || advice)].filter(
      (part) => part !== null,
    );
  }
  // What to do with this suggestion matters more than news of another unit.
  if (notice && !(suggestion && movedOn)) return [notice.text];
  if (readOnly) return [readOnly];
  if (!selected) return ["Click a unit or press ", kbd("ArrowDown"), " to begin."];
  if (hint) return [hint];
  if (scheme.focus && (!link || scheme.locksLink(link))) {
    const how = scheme.asksLinks ? " A distance, then a letter, adds a link." : "";
    return [`This pass is limited to ${scheme.scope}.${how}`];
  }
  if (suggestion)
    return ["Enter accepts this suggestion, and a letter relabels it. A distance, then a letter, replaces it."];
  const letter = link ? "A letter relabels this link." : "A letter links from the row above.";
  return [`${letter} A distance, then a letter, adds one.`];
}

export class Palette {
  /** Whether the next type filters, and does not edit. */
  #filtering = false;
  /** @type {Pick<Store, "notice" | "selected">} Where the selection was when the notice came. */
  #told = { notice: null, selected: null };

  /** @param {Store} store @param {Command[]} commands @param {Review | null} review @param {Panel} panel */
  constructor(store, commands, review, panel) {
    this.store = store;
    this.commands = commands;
    /** @type {(edit: () => unknown) => unknown} */
    this.settle = (edit) => (review ? review.settle(edit) : edit());
    this.panel = panel;
    this.buttons = commands.map(({ button, keys, run }) => keyButton(button, keys[0], () => this.settle(run)));
    this.filterButton = keyButton("Filter", "/", () => this.toggleFiltering());
    this.types = store.relations.map(({ name, label, key, colour, guidance }) => {
      const attributes = {
        class: store.scheme.locksLink({ type: name }) ? "type locked" : "type",
        title: guidance,
        onclick: () => this.choose(name),
      };
      return tinted(h("button", attributes, kbd(key), h("span", {}, label)), colour);
    });
    find("#link-commands").append(...this.buttons, this.filterButton);
    find("#types").append(...this.types);
    store.subscribe(() => this.#render());
    const toggle = () => this.toggleFiltering();
    const when = () => store.mode === "links";
    if (!store.scheme.links) return;
    bindKeys("Relation types", [
      ...store.relations.map(({ key, label, name }) => ({ keys: [key], label, run: () => this.choose(name), when })),
      { keys: ["/"], label: "Then a letter: filter by that type", run: toggle, when },
      { keys: ["Escape"], label: "Stop choosing a filter", run: toggle, when: () => this.#filtering },
    ]);
  }

  toggleFiltering() {
    this.#filtering = !this.#filtering;
    this.store.set({ notice: null });
  }

  /** @param {string} type */
  choose(type) {
    if (!this.#filtering) return this.settle(() => chooseType(this.store, type));
    this.#filtering = false;
    this.store.set({ filter: toggled(this.store.filter, type) });
  }

  #render() {
    const { store } = this;
    if (store.notice !== this.#told.notice) this.#told = { notice: store.notice, selected: store.selected };
    const line = find("#status");
    const page = find(".editor");
    if (page.dataset.mode !== store.mode) page.dataset.mode = store.mode;
    this.#filtering &&= store.mode === "links";
    line.replaceChildren(
      ...(this.#filtering
        ? ["Choose a type to add to the filter, or to take out of it."]
        : status(store, this.panel.hint, this.panel.advice(), store.selected !== this.#told.selected)),
    );
    line.classList.toggle("refused", Boolean(store.notice?.refused));
    line.classList.toggle("asking", Boolean(store.source) || this.#filtering);
    const isLocked = Boolean(store.link && store.scheme.locksLink(store.link));
    for (const [index, button] of this.buttons.entries()) {
      button.disabled = Boolean(store.readOnly) || isLocked || !this.commands[index].possible();
    }
    this.filterButton.ariaPressed = String(this.#filtering || store.filter.size > 0);
    for (const [index, { name }] of store.relations.entries()) {
      const pressed = this.#filtering ? store.filter.has(name) : !store.source && store.link?.type === name;
      this.types[index].ariaPressed = String(pressed);
    }
  }
}
