/** Links as arcs in a gutter. Only those near the screen are drawn. */

import { svg } from "../lib/dom.js";
import { tinted } from "./chips.js";
import { isUnsettled } from "./graph.js";
import { NARRATION } from "./outline.js";

/** @import { Link } from "./graph.js" */
/** @import { Outline } from "./outline.js" */
/** @import { Rows } from "./rows.js" */
/** @import { Store } from "./store.js" */

/** @typedef {{link: Link, top: number, bottom: number, lane: number}} Arc */

const WIDTH = 104; // as `--gutter` in editor.css
const PITCH = 11;
const OUTER_PITCH = 7;
const FIRST_LANE = 16;
const LINE_MIDDLE = 12;
const NEAR = 30; // rows beyond the screen, so that scrolling uncovers arcs that are already there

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

export class Arcs {
  element = svg("svg", { class: "arcs", "aria-hidden": "true" });
  /** @type {(Arc & {x: number})[]} */
  #arcs = [];
  /** @type {Outline | null} */
  #laidOut = null;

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

  /** @param {number} first @param {number} last The rows on screen. */
  render(first, last) {
    const { store } = this;
    const { selected, source } = store;
    if (this.#laidOut !== store.outline) this.#layOut();
    /** @param {{source: string, target: string}} link */
    const pair = (link) => `${link.source} ${link.target}`;
    const cycle = new Map(store.notice?.cycle?.links.map((link) => [pair(link), link]));
    const inCycle = new Set(cycle.keys());
    const { shown } = this.rows;
    const [from, to] = [shown[shown.indexOf(first) - NEAR] ?? 0, shown[shown.indexOf(last) + NEAR] ?? Infinity];
    const [behind, before] = [svg("g"), svg("g")];
    for (const { link, top, bottom, x } of this.#arcs) {
      const looped = inCycle.size > 0 && inCycle.has(pair(link));
      if (looped) cycle.delete(pair(link));
      if (bottom < from || top > to || !(looped || store.shows(link))) continue;
      const own = inCycle.size ? looped : selected === null || link.source === selected || link.target === selected;
      const states = [
        !own && "dim",
        isUnsettled(link) && "unsettled",
        looped && "in-cycle",
        link === store.link && "current",
      ];
      const arc = this.#arc(link, x, states.filter(Boolean).join(" "));
      if (!arc) continue;
      arc.addEventListener("click", () => store.select(link.target, link));
      (own ? before : behind).append(tinted(arc, store.relation(link.type).colour));
    }
    // What is left of a cycle are the links that were refused.
    for (const link of cycle.values()) before.append(this.#arc(link, WIDTH / 3, "in-cycle unsettled") ?? "");
    if (source && selected) before.append(this.#arc({ source, target: selected }, WIDTH / 3, "drawing") ?? "");
    this.element.style.height = `${this.rows.list.offsetHeight}px`;
    this.element.replaceChildren(behind, before);
  }

  /** @param {{source: string, target: string}} link @param {number} x @param {string} classes */
  #arc({ source, target }, x, classes) {
    const [start, end] = [source, target].map((id) => this.rows.element(this.store.outline.at(id)));
    if (!start || !end || start === end) return null;
    const down = Math.sign(end.offsetTop - start.offsetTop);
    // An arc leaves a little nearer its target than the row's middle, so a chain does not read as one line.
    const [y1, y2] = [start.offsetTop + LINE_MIDDLE + 4 * down, end.offsetTop + LINE_MIDDLE - 2 * down];
    const [edge, bend] = [WIDTH - 2, 6];
    const line = `M${edge} ${y1}H${x + bend}q${-bend} 0 ${-bend} ${bend * down}V${y2 - bend * down}q0 ${bend * down} ${bend} ${bend * down}H${edge - 4}`;
    return svg(
      "g",
      { class: `arc ${classes}` },
      svg("path", { class: "arc-line", d: line }),
      svg("path", { class: "arc-head", d: `M${edge} ${y2}l-6 -3.2v6.4z` }),
    );
  }
}
