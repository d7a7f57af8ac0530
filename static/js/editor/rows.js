/** One row a unit. Only rows that have changed are rebuilt, so an edit costs little in a long dialogue. */

import { isolate } from "../lib/direction.js";
import { h, painted } from "../lib/dom.js";
import { speakerMarks } from "../lib/speakers.js";
import { chip, ghost } from "./chips.js";
import { isAction, signature } from "./graph.js";
import { describeRun, moveRuns } from "./moves.js";
import { spokenText, tagsOf } from "./tags.js";
import { put } from "./widgets.js";

/** @import { Unit } from "./graph.js" */
/** @import { Row } from "./outline.js" */
/** @import { Store } from "./store.js" */

/** @typedef {{warnings: (id: string) => string[], comments: (id: string) => number, version: () => unknown}} Flags */
/** @typedef {{element: HTMLElement, look: string}} Drawn */

const SCROLL_MARGIN = 96;
const FARTHEST_BELOW = 9; // backward links are short, so more numbers would be clutter

/** @param {Unit} unit */
function moves(unit) {
  return moveRuns(unit).map((run) =>
    h("span", { class: `run ${run.verb}`, "data-colour": run.colour }, describeRun(run)),
  );
}

const FIXED_PARTS = 2;

/** @param {string} id @param {string} name A row with only its fixed parts. */
function blankRow(id, name) {
  const handle = h("span", { class: "unit-handle", title: "Link from here to the selected unit" });
  return h("li", { "data-id": id }, h("span", { class: "unit-number" }, name), handle);
}

export class Rows {
  /** @type {Map<string, Drawn>} */
  #drawn = new Map();
  /** @type {HTMLElement[]} For each row, the element that stands for it: its own, or its folded episode's. */
  #elements = [];
  /** @type {string[]} */
  #names = [];
  /** @type {unknown[]} */
  #drawnFor = [];
  /** @type {[Element, string][]} */
  #marks = [];
  #visits = 0;
  /** @type {string | null} The row that was last gone to, until the person scrolls by hand. */
  #pinned = null;
  /** @type {string | null} */
  #source = null;
  /** @type {number[]} The indices of the rows that are not folded away. */
  shown = [];

  #architects;
  #speakerMarks;

  /**
   * @param {HTMLElement} scroller
   * @param {Store} store
   * @param {Flags} flags
   * @param {string[]} architects The speakers who have that role.
   */
  constructor(scroller, store, flags, architects) {
    this.scroller = scroller;
    this.store = store;
    this.flags = flags;
    this.list = h("ol", { class: "units" });
    scroller.append(this.list);
    const speakers = store.graph.units.map((unit) => unit.speaker);
    this.#architects = new Set(architects);
    this.#speakerMarks = speakerMarks(speakers);
    const longest = speakers.reduce((length, name) => Math.max(length, name.length), 0);
    this.list.style.setProperty("--longest-name", String(longest + (this.#speakerMarks.size ? 3 : 0)));
    const release = () => {
      this.#pinned = null;
    };
    for (const type of ["wheel", "pointerdown"]) addEventListener(type, release, { passive: true, capture: true });
  }

  /** After a jump, rows take their true heights, which can push the row that was gone to off the screen. */
  holdPlace() {
    if (this.#pinned && this.store.outline.row(this.#pinned)) this.#reveal(this.#pinned);
  }

  /** Take the selection and the source as they stand, without scrolling to either. */
  keepStill() {
    this.#visits = this.store.visits;
    this.#source = this.store.source;
  }

  render() {
    const { store } = this;
    const state = [store.outline, store.filter, store.folded, this.flags.version()];
    if (state.some((part, index) => part !== this.#drawnFor[index])) this.#rebuild();
    this.#drawnFor = state;
    this.#mark();
    if (store.source && store.source !== this.#source) this.#reveal(store.source);
    else if (store.selected && store.visits !== this.#visits) this.#reveal(store.selected);
    this.keepStill();
  }

  /** @param {number} index */
  element(index) {
    return this.#elements[index];
  }

  /** @param {number} index NaN if there is no such row. */
  top(index) {
    return this.#elements[index]?.offsetTop ?? Number.NaN;
  }

  /** @param {number} y The last shown row that starts at or above this height in the list. */
  indexAt(y) {
    let [low, high] = [0, this.shown.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (this.top(this.shown[middle]) <= y) low = middle;
      else high = middle - 1;
    }
    return this.shown[low] ?? 0;
  }

  /** The first and the last row that can be read. */
  onScreen() {
    const { scrollTop, clientHeight } = this.scroller;
    return [this.indexAt(scrollTop + 8), this.indexAt(scrollTop + clientHeight - 16)];
  }

  /** Show beside each row on screen its number, and the digits that link from it. @param {number} first @param {number} last */
  showDistances(first, last) {
    const at = this.store.outline.at(this.store.selected);
    for (const index of this.shown.filter((shown) => shown >= first - 1 && shown <= last + 1)) {
      const digits =
        at < 0 || index === at || index > at + FARTHEST_BELOW ? "" : index < at ? String(at - index) : `0${index - at}`;
      put(this.element(index).children[1], digits);
      this.#number(index);
    }
  }

  /** @param {number} index */
  #number(index) {
    put(this.element(index).children[0], this.#names[index]);
  }

  /** A split or a merge changes every number below it. Those off the screen can wait until the edit is painted. */
  async #numberAll() {
    await painted();
    for (const index of this.shown) this.#number(index);
  }

  #rebuild() {
    const { outline, folded } = this.store;
    const ends = new Map(outline.episodes.map((start, n) => [start, outline.episodes[n + 1] ?? outline.rows.length]));
    /** @type {Map<string, Drawn>} */
    const drawn = new Map();
    this.shown = [];
    this.#elements = [];
    for (let index = 0; index < outline.rows.length; index = this.#elements.length) {
      const row = outline.rows[index];
      const hidden = folded.has(row.id) ? (ends.get(index) ?? index + 1) - index - 1 : 0;
      const current = this.#draw(row, ends.has(index), hidden);
      drawn.set(row.id, current);
      this.shown.push(index);
      for (let count = 0; count <= hidden; count++) this.#elements.push(current.element);
    }
    for (const [id, { element }] of this.#drawn) if (drawn.get(id)?.element !== element) element.remove();
    let next = this.list.firstElementChild;
    for (const { element } of drawn.values()) {
      if (element === next) next = next.nextElementSibling;
      else this.list.insertBefore(element, next);
    }
    this.#drawn = drawn;
    this.#names = outline.rows.map(({ name }) => name);
    this.#numberAll();
  }

  /** @param {Row} row @param {boolean} opensEpisode @param {number} hidden @returns {Drawn} */
  #draw(row, opensEpisode, hidden) {
    const { store, flags } = this;
    const { outline } = store;
    const { id, name, unit, group } = row;
    const links = store.shownInto(id);
    const [warnings, comments] = [flags.warnings(id), flags.comments(id)];
    const members = group?.members.map((member) => outline.name(member)).join(", ");
    const faint = store.filter.size > 0 && !links.length && !outline.from(id).some((link) => store.shows(link));
    const grouped = outline.holders(id).length > 0;
    let look = `${unit ? signature(unit) : members}|${opensEpisode}${hidden}${faint}${grouped}${comments}${warnings}`;
    for (const link of links) look += signature(link) + outline.reach(link) + store.isFresh(link);
    for (const label of outline.labelsOf(id)) look += signature(label);
    const withdrawn = store.withdrawn.filter((link) => link.target === id && store.shows(link));
    look += `|${withdrawn.map(signature)}`;

    const old = this.#drawn.get(id);
    if (old?.look === look) return old;
    const action = unit && isAction(unit);
    const kinds = {
      action,
      group,
      faint,
      grouped,
      opens: opensEpisode,
      folded: hidden,
      architect: unit && this.#architects.has(unit.speaker),
    };
    const classes = Object.entries(kinds).flatMap(([kind, holds]) => (holds ? kind : []));
    const parts = [
      h("span", { class: "unit-fold", title: opensEpisode && (hidden ? "Unfold this episode" : "Fold this episode") }),
      h(
        "span",
        { class: "unit-speaker", title: unit?.speaker, "data-mark": unit && this.#speakerMarks.get(unit.speaker) },
        unit ? isolate(unit.speaker) : "Group",
      ),
      h(
        "span",
        { class: "unit-text", dir: "auto", title: action && outline.text(id) },
        action ? moves(unit) : unit ? spokenText(outline, id) : members,
      ),
      h(
        "span",
        { class: "unit-chips" },
        links.map((link) => chip(store, link)),
        withdrawn.map((link) => ghost(store, link)),
        tagsOf(outline, id),
        hidden > 0 && h("span", { class: "flag more" }, `+${hidden} folded`),
        warnings.length > 0 && h("span", { class: "flag warning", title: warnings.join("\n") }, "!"),
        comments > 0 && h("span", { class: "flag remark", title: "Comments" }, `✎ ${comments}`),
      ),
    ];
    // A new element would count as far from the screen at first, and the page would be laid out twice.
    const element = old?.element ?? blankRow(id, name);
    element.className = ["unit", ...classes].join(" ");
    parts.forEach((part, index) => {
      const before = element.children[FIXED_PARTS + index];
      if (!before) element.append(part);
      else if (!before.isEqualNode(part)) before.replaceWith(part);
    });
    return { element, look };
  }

  /** The classes that follow the selection. */
  #mark() {
    const { store } = this;
    const { outline, selected, link } = store;
    for (const [element, name] of this.#marks) element.classList.remove(name);
    this.#marks = [];
    /** @param {Element | null | undefined} element @param {string} name */
    const mark = (element, name) => element && this.#marks.push([element, name]);
    /** @param {string | null | undefined} id */
    const rowOf = (id) => this.#drawn.get(id ?? "")?.element;
    /** @param {import("./graph.js").Link} own */
    const chipOf = (own) => rowOf(own.target)?.querySelectorAll(".chip")[store.shownInto(own.target).indexOf(own)];

    mark(rowOf(selected), "selected");
    mark(rowOf(store.source ?? link?.source), store.source ? "source" : "parent");
    for (const own of [...outline.into(selected), ...outline.from(selected)]) mark(chipOf(own), "own");
    if (link && !store.source) mark(chipOf(link), "current");
    if (store.label)
      mark(rowOf(selected)?.querySelectorAll(".tag")[outline.labelsOf(selected).indexOf(store.label)], "current");
    for (const id of [...store.marked, ...(outline.row(selected)?.group?.members ?? [])]) mark(rowOf(id), "marked");
    for (const id of store.notice?.cycle?.ids ?? []) mark(rowOf(id), "in-cycle");
    for (const [element, name] of this.#marks) element.classList.add(name);
    this.scroller.classList.toggle("focused", selected !== null);
  }

  /** Scroll as little as keeps some rows around it; after a long jump, centre it. @param {string} id */
  #reveal(id) {
    this.#pinned = id;
    const { offsetTop, offsetHeight } = this.element(this.store.outline.at(id));
    const { scrollTop, clientHeight } = this.scroller;
    const margin = Math.max(0, Math.min(SCROLL_MARGIN, (clientHeight - offsetHeight) / 2));
    const top = Math.min(offsetTop - margin, Math.max(scrollTop, offsetTop + offsetHeight + margin - clientHeight));
    if (top === scrollTop) return;
    this.scroller.scrollTop = Math.abs(top - scrollTop) > clientHeight / 2 ? offsetTop - clientHeight / 2 : top;
  }
}
