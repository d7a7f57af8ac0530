/** Links as arcs in a gutter. Only those near the screen are drawn. */

import { svg } from "../lib/dom.js";
import { tinted } from "./chips.js";
import { isUnsettled, linkKey } from "./graph.js";
import { NARRATION } from "./outline.js";

/** @import { Link } from "./graph.js" */
/** @import { Outline } from "./outline.js" */
/** @import { Rows } from "./rows.js" */
/** @import { Store } from "./store.js" */

/** @typedef {{link: Link, top: number, bottom: number, lane: number}} Arc */
/** @typedef {{ends: {source: string, target: string}, link?: Link, x: number, classes: string}} Stroke */

const WIDTH = 104; // as `--gutter` in editor-rows.css
const PITCH = 11;
const OUTER_PITCH = 7;
const FIRST_LANE = 16;
const LINE_MIDDLE = 12;
const BEND = 6;
const NEAR = 15; // rows beyond the screen, so that scrolling uncovers arcs that are already there

/**
 * Short arcs lie innermost. Arcs that only meet at a row share a lane.
 * @param {Outline} outline
 * @param {Link[]} links
 * @returns {Arc[]}
 */
function inLanes(outline, links) {
  /** @type {Uint8Array[]} */
  const taken = [];
  const arcs = links.map((link) => {
    const [a, b] = [outline.at(link.source), outline.at(link.target)];
    return { link, top: Math.min(a, b), bottom: Math.max(a, b), lane: 0 };
  });
  arcs.sort((a, b) => a.bottom - a.top - (b.bottom - b.top) || a.top - b.top);
  for (const arc of arcs) {
    while (taken[arc.lane]?.subarray(arc.top, arc.bottom).includes(1)) arc.lane += 1;
    taken[arc.lane] ??= new Uint8Array(outline.rows.length);
    taken[arc.lane].fill(1, arc.top, arc.bottom);
  }
  return arcs;
}

/** @param {Arc[]} arcs */
const laneCount = (arcs) => arcs.reduce((most, { lane }) => Math.max(most, lane + 1), 1);

/**
 * The paths of an arc's line and of its head.
 * @param {number} start @param {number} end The tops of its two rows. @param {number} x
 */
function shapesOf(start, end, x) {
  const down = Math.sign(end - start);
  // An arc leaves a little nearer its target than the row's middle, so a chain does not read as one line.
  const [y1, y2] = [start + LINE_MIDDLE + 4 * down, end + LINE_MIDDLE - 2 * down];
  const [edge, drop] = [WIDTH - 2, BEND * down];
  const line = `M${edge} ${y1}H${x + BEND}q${-BEND} 0 ${-BEND} ${drop}V${y2 - drop}q0 ${drop} ${BEND} ${drop}H${edge - 4}`;
  return [line, `M${edge} ${y2}l-6 -3.2v6.4z`];
}

export class Arcs {
  #behind = svg("g");
  #before = svg("g");
  element = svg("svg", { class: "arcs", "aria-hidden": "true" }, this.#behind, this.#before);
  /** @type {(Arc & {x: number})[]} */
  #arcs = [];
  /** @type {Outline | null} */
  #laidOut = null;
  /** @type {Map<string, SVGElement>} By link. An arc that moves keeps its element. */
  #drawn = new Map();

  /** @param {Store} store @param {Rows} rows */
  constructor(store, rows) {
    this.store = store;
    this.rows = rows;
    rows.scroller.prepend(this.element);
  }

  #layOut() {
    const { outline } = this.store;
    const [inner, outer] = [false, true].map((narration) =>
      inLanes(
        outline,
        outline.graph.links.filter(({ type }) => (type === NARRATION) === narration),
      ),
    );
    const outerPitch = Math.min(OUTER_PITCH, (3 * OUTER_PITCH) / laneCount(outer));
    const room = WIDTH - FIRST_LANE - 10 - laneCount(outer) * outerPitch;
    const pitch = Math.min(PITCH, room / laneCount(inner));
    this.#arcs = [
      ...inner.map((arc) => ({ ...arc, x: WIDTH - FIRST_LANE - arc.lane * pitch })),
      ...outer.map((arc) => ({ ...arc, x: 6 + (laneCount(outer) - 1 - arc.lane) * outerPitch })),
    ];
    this.#laidOut = outline;
  }

  /** @param {number} first @param {number} last The rows on screen. @returns {Stroke[]} */
  #strokes(first, last) {
    const { store } = this;
    const { selected, source } = store;
    const { shown } = this.rows;
    const [from, to] = [shown[shown.indexOf(first) - NEAR] ?? 0, shown[shown.indexOf(last) + NEAR] ?? Infinity];
    const cycle = store.notice?.cycle?.links;
    /** @type {Stroke[]} */
    const strokes = [];
    for (const { link, top, bottom, x } of this.#arcs) {
      const looped = cycle?.includes(link);
      if (bottom < from || top > to || !(looped || store.shows(link))) continue;
      const own = cycle ? looped : selected === null || link.source === selected || link.target === selected;
      const states = [
        !own && "dim",
        isUnsettled(link) && "unsettled",
        looped && "in-cycle",
        link === store.link && "current",
      ];
      strokes.push({ ends: link, link, x, classes: states.filter(Boolean).join(" ") });
    }
    const refused = cycle?.filter((link) => !store.outline.into(link.target).includes(link)) ?? [];
    for (const ends of refused) strokes.push({ ends, x: WIDTH / 3, classes: "in-cycle unsettled" });
    if (source && selected) strokes.push({ ends: { source, target: selected }, x: WIDTH / 3, classes: "drawing" });
    return strokes;
  }

  /** @param {number} first @param {number} last The rows on screen. */
  render(first, last) {
    const { store, rows } = this;
    if (this.#laidOut !== store.outline) this.#layOut();
    const drawn = new Map();
    // Reading a position after a write lays the page out again, so all the reads come first.
    const strokes = this.#strokes(first, last).map((stroke) => {
      const [start, end] = [stroke.ends.source, stroke.ends.target].map((id) => rows.top(store.outline.at(id)));
      return { ...stroke, start, end };
    });
    for (const { start, end, link, x, classes } of strokes) {
      if (start === end || Number.isNaN(start + end)) continue;
      const key = link ? linkKey(link) : `${start} ${end} ${classes}`;
      const arc = this.#drawn.get(key) ?? this.#make(link);
      shapesOf(start, end, x).forEach((shape, index) => {
        if (arc.children[index].getAttribute("d") !== shape) arc.children[index].setAttribute("d", shape);
      });
      const layer = classes.startsWith("dim") ? this.#behind : this.#before;
      if (arc.getAttribute("class") !== `arc ${classes}`) arc.setAttribute("class", `arc ${classes}`);
      if (arc.parentNode !== layer) layer.append(arc);
      drawn.set(key, arc);
    }
    for (const [key, arc] of this.#drawn) if (!drawn.has(key)) arc.remove();
    this.#drawn = drawn;
  }

  /** @param {Link} [link] The store knows it by its key, so it may have been changed since. */
  #make(link) {
    const arc = svg(
      "g",
      { onclick: link && (() => this.store.select(link.target, link)) },
      svg("path", { class: "arc-line" }),
      svg("path", { class: "arc-head" }),
    );
    return link ? tinted(arc, this.store.relation(link.type).colour) : arc;
  }
}
