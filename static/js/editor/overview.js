/** The whole dialogue as a strip: its episodes as arcs, its moves, its corrections, and the part on screen. */

import { svg } from "../lib/dom.js";
import { tinted } from "./chips.js";
import { isAction } from "./graph.js";
import { progressOf } from "./label-flow.js";
import { CORRECTION, NARRATION } from "./outline.js";

/** @import { Rows } from "./rows.js" */
/** @import { Store } from "./store.js" */

/** @param {HTMLElement} element @param {Store} store @param {Rows} rows Returns the function that updates it. */
export function createOverview(element, store, rows) {
  const marks = svg("g");
  const frame = svg("rect", { class: "overview-frame", width: 40 });
  const cursor = svg("path", { class: "overview-cursor" });
  const picture = svg("svg", { preserveAspectRatio: "none", "aria-hidden": "true" }, frame, marks, cursor);
  element.append(picture);
  /** @type {unknown[]} */
  let drawnFor = [];

  function draw() {
    const { outline, filter } = store;
    const links = outline.graph.links;
    const episodes = links
      .filter(({ type }) => type === NARRATION)
      .map((link) => {
        const [from, to] = [outline.at(link.source) + 0.5, outline.at(link.target) + 0.5];
        const bulge = 20 - Math.min(24, 8 + outline.length(link));
        return `M20 ${from}C${bulge} ${from} ${bulge} ${to} 20 ${to}`;
      });
    const moves = outline.rows.map(({ unit }, index) => (unit && isAction(unit) ? `M23 ${index + 0.5}h5` : ""));
    const ticks = [...(filter.size ? filter : [CORRECTION])].map((name) => {
      const d = links.filter(({ type }) => type === name).map(({ target }) => `M31 ${outline.at(target) + 0.5}h7`);
      return tinted(svg("path", { class: "overview-ticks", d: d.join("") }), store.relation(name).colour);
    });
    if (outline.scheme.asked.length) {
      const d = progressOf(outline).left.map(
        (id) => `M${outline.scheme.links ? 2 : 6} ${outline.at(id) + 0.5}h${outline.scheme.links ? 4 : 12}`,
      );
      ticks.push(svg("path", { class: "overview-left", d: d.join("") }));
    }
    const box = `0 0 40 ${Math.max(outline.rows.length, 1)}`;
    if (picture.getAttribute("viewBox") !== box) picture.setAttribute("viewBox", box);
    const paths = [
      tinted(svg("path", { class: "overview-episodes", d: episodes.join("") }), store.relation(NARRATION).colour),
      svg("path", { class: "overview-moves", d: moves.join("") }),
      ...ticks,
    ];
    const old = [...marks.children];
    if (old.length !== paths.length || paths.some((path, n) => !path.isEqualNode(old[n])))
      marks.replaceChildren(...paths);
  }

  /** @param {PointerEvent} event */
  function scrollTo({ clientY, buttons, pointerId }) {
    if (buttons !== 1) return;
    element.setPointerCapture(pointerId);
    const { top, height } = picture.getBoundingClientRect();
    const count = store.outline.rows.length;
    const row = rows.element(Math.max(0, Math.min(count - 1, Math.floor(((clientY - top) / height) * count))));
    if (row) rows.scroller.scrollTop = row.offsetTop - rows.scroller.clientHeight / 2;
  }
  element.addEventListener("pointerdown", scrollTo);
  element.addEventListener("pointermove", (event) => element.hasPointerCapture(event.pointerId) && scrollTo(event));

  /** @param {number} first @param {number} last The rows on screen. */
  return (first, last) => {
    if (drawnFor[0] !== store.outline || drawnFor[1] !== store.filter) draw();
    drawnFor = [store.outline, store.filter];
    frame.setAttribute("y", String(first));
    frame.setAttribute("height", String(last + 1 - first));
    cursor.setAttribute("d", store.selected ? `M0 ${store.outline.at(store.selected) + 0.5}h40` : "");
  };
}
