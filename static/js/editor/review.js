/** Review mode: the parser's suggestions one at a time, each settled with one key. */

import { append } from "../lib/collections.js";
import { h } from "../lib/dom.js";
import { bindKeys, kbd } from "../lib/keys.js";
import { chip, quote } from "./chips.js";
import { linkKey } from "./graph.js";
import { acceptAll, acceptLink, awaitsReview, confidentLinks, deleteLink, pickAlternative } from "./link-edits.js";
import { linkCard } from "./unit-tab.js";
import { entry, keyButton } from "./widgets.js";

/** @import { Link } from "./graph.js" */
/** @import { Panel } from "./panel.js" */
/** @import { Store } from "./store.js" */

const NAME = "Review";
const DIGITS = ["1", "2", "3", "4"];
const HINT =
  "Accept it, relabel it with a letter, or replace it: a digit takes an alternative, and Shift+J draws a link.";
const DRAWING = "Type or click the right source's distance, and then choose a type. Esc goes back.";
const ORDER_KEY = "editor.review-order";

export class Review {
  /** @type {Map<string, Link[]>} */
  #alternatives = new Map();
  #wasOpen = false;
  /** @type {Set<string>} The keys of the suggestions that have been under review. */
  #seen = new Set();
  #order = h(
    "select",
    { "aria-label": "Order", onchange: () => this.#reorder() },
    h("option", { value: "doubt" }, "Least confident first"),
    h("option", { value: "reading" }, "In reading order"),
  );
  #least = h("input", { type: "number", min: 0, max: 100, value: 90, "aria-label": "Least confidence, in percent" });
  #bulk = h("button", { class: "small", onclick: () => this.#acceptAll() });
  #orderRow = h("div", { class: "row tight" }, this.#order, kbd("Shift+y"));
  #bulkRow = h("div", { class: "row tight" }, this.#bulk, "at", this.#least, "% or more");

  /** @param {Store} store @param {Panel} panel @param {Link[]} alternatives Likeliest first. */
  constructor(store, panel, alternatives) {
    this.store = store;
    this.panel = panel;
    this.offer(alternatives);
    this.#order.value = localStorage.getItem(ORDER_KEY) ?? "doubt";
    this.#least.addEventListener("input", () => panel.render());
    store.subscribe(() => {
      this.#wasOpen = panel.current === NAME;
      if (this.current) this.#seen.add(linkKey(this.current));
    });
    const count = () => confidentLinks(store.outline, 0).length;
    const hint = () => this.current && HINT;
    panel.add({ name: NAME, key: "Shift+r", count, hint, render: () => this.#render(), onOpen: () => this.#next() });
    this.#bindKeys();
  }

  /** The suggestion under review, if this mode is on. */
  get #reviewed() {
    const { link, outline } = this.store;
    return this.panel.current === NAME && link && awaitsReview(outline, link) ? link : null;
  }

  /** The same, unless a link is being drawn, which needs the keys. */
  get current() {
    return this.store.source || this.store.typed ? null : this.#reviewed;
  }

  /** @param {Link[]} alternatives Likeliest first. They replace those that were on offer. */
  offer(alternatives) {
    this.#alternatives.clear();
    for (const link of alternatives) append(this.#alternatives, link.target, link);
  }

  #bindKeys() {
    const when = () => Boolean(this.current);
    const open = () => this.panel.current === NAME;
    const adrift = () => {
      const { selected, link, source, typed } = this.store;
      return open() && Boolean(selected) && (!link || link.origin === "drawn") && !source && !typed;
    };
    bindKeys("Reviewing suggestions", [
      { keys: ["Enter"], label: "Go on from a unit with no suggestion", run: () => this.#next(), when: adrift },
      { keys: ["Enter"], label: "Accept, and go on", run: () => this.#decide(acceptLink), when },
      { keys: ["Backspace", "Delete"], label: "Reject, and go on", run: () => this.#decide(deleteLink), when },
      { keys: DIGITS, label: "Take an alternative, and go on", run: (key) => this.#pick(DIGITS.indexOf(key)), when },
      { keys: ["Shift+j"], label: "Then a distance and a letter: replace it", run: () => this.#redraw(), when },
      { keys: ["Shift+y"], label: "Change the order", run: () => this.#switchOrder(), when: open },
      { keys: ["Shift+a"], label: "Accept all above the confidence", run: () => this.#acceptAll(), when: open },
    ]);
  }

  /** Run an edit. If it settles the suggestion under review, go on to the next. @param {() => unknown} edit */
  settle(edit) {
    const link = this.#reviewed;
    const after = link && this.#after(link);
    if (!edit() || !after) return;
    const left = new Set(this.store.graph.links);
    const next = after.find((other) => left.has(other));
    if (next) this.store.select(next.target, next);
  }

  #queue() {
    const { store } = this;
    const links = store.outline.links().filter((link) => awaitsReview(store.outline, link) && store.shows(link));
    return this.#order.value === "reading" ? links : links.sort((a, b) => (a.confidence ?? 0) - (b.confidence ?? 0));
  }

  /** @param {Link} link The rest of the queue, with those that were skipped at its end. */
  #after(link) {
    const queue = this.#queue();
    const index = queue.indexOf(link);
    const passed = queue.slice(0, Math.max(index, 0));
    // What the parser has suggested behind the annotator's back was not skipped.
    const unseen = passed.filter((other) => this.#isUnseen(other));
    return [...unseen, ...queue.slice(index + 1), ...passed.filter((other) => !unseen.includes(other))];
  }

  /** @param {Link} link */
  #isUnseen(link) {
    return this.store.isFresh(link) && !this.#seen.has(linkKey(link));
  }

  /** The first press starts at the head of the queue, and later ones skip. */
  #next() {
    const { store } = this;
    const link = this.#wasOpen ? this.current : null;
    const ahead = (/** @type {Link} */ other) =>
      this.#isUnseen(other) || store.outline.at(other.target) >= store.outline.at(store.selected);
    const queue = link ? this.#after(link) : this.#queue();
    const next = (!link && this.#order.value === "reading" && queue.find(ahead)) || queue[0];
    if (next) store.select(next.target, next);
  }

  #switchOrder() {
    this.#order.selectedIndex = 1 - this.#order.selectedIndex;
    this.#reorder();
  }

  #reorder() {
    localStorage.setItem(ORDER_KEY, this.#order.value);
    this.#order.blur();
    const [first] = this.#queue();
    if (first) this.store.select(first.target, first);
  }

  /** @param {typeof acceptLink} edit */
  #decide(edit) {
    const { store } = this;
    const link = this.current;
    if (link) this.settle(() => store.run(() => edit(store.outline, link)));
  }

  /** Starts from the suggestion's own source, which digits, arrows or a click then move. */
  #redraw() {
    const { store } = this;
    if (store.readOnly) store.refuse(store.readOnly);
    else store.set({ source: this.current?.source ?? null, notice: null });
  }

  /** @param {Link} link Those that the graph lacks, and could hold. */
  #alternativesTo(link) {
    const { outline, relations } = this.store;
    const held = new Set(outline.into(link.target).map(linkKey));
    /** @param {Link} other */
    const fits = (other) =>
      outline.row(other.source) && awaitsReview(outline, other) && relations.some(({ name }) => name === other.type);
    const others = this.#alternatives.get(link.target) ?? [];
    return others.filter((other) => fits(other) && !held.has(linkKey(other))).slice(0, DIGITS.length);
  }

  /** @param {number} rank */
  #pick(rank) {
    const alternative = this.current && this.#alternativesTo(this.current)[rank];
    if (alternative) this.#decide((outline, link) => pickAlternative(outline, link, alternative));
    else this.store.refuse(`There is no alternative ${rank + 1}. To draw a link, press Shift+J first.`);
  }

  /** NaN, which no confidence reaches, while the field holds no percentage. */
  get #threshold() {
    return this.#least.validity.valid ? this.#least.valueAsNumber / 100 : Number.NaN;
  }

  #acceptAll() {
    const { store } = this;
    if (!store.run(() => acceptAll(store.outline, this.#threshold))) return;
    const [first] = this.#queue();
    if (first && !this.current) store.select(first.target, first);
  }

  #render() {
    const { store } = this;
    if (!confidentLinks(store.outline, 0).length)
      return [h("p", { class: "note" }, "No suggestion is waiting. Warnings lists what may still need a look.")];
    const confident = confidentLinks(store.outline, this.#threshold).length;
    this.#bulk.replaceChildren(`Accept ${confident}`, kbd("Shift+a"));
    this.#bulk.disabled = !confident || Boolean(store.readOnly);
    if (store.source && this.#reviewed) return [h("p", { class: "note" }, DRAWING), linkCard(store, this.#reviewed)];
    const link = this.current;
    const editable = !store.readOnly;
    const alternatives = (link ? this.#alternativesTo(link) : []).map((other, rank) =>
      entry(() => this.#pick(rank), false, kbd(DIGITS[rank]), chip(store, other), quote(store, other.source)),
    );
    return [
      h(
        "div",
        { class: "row tight" },
        link && keyButton("Accept", "Enter", () => this.#decide(acceptLink), editable),
        link && keyButton("Replace", "Shift+j", () => this.#redraw(), editable),
        link && keyButton("Reject", "Backspace", () => this.#decide(deleteLink), editable),
        keyButton(link ? "Skip" : "Next suggestion", "Shift+r", () => this.#next()),
      ),
      link && linkCard(store, link),
      alternatives.length > 0 && h("div", { class: "alternatives" }, alternatives),
      this.#orderRow,
      this.#bulkRow,
    ];
  }
}
