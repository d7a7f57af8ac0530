/** The units at the far ends of arcs that leave the screen. They have strips of their own, so they cover no row. */

import { find, h } from "../lib/dom.js";
import { quote, tinted } from "./chips.js";
import { signature } from "./graph.js";

/** @import { Rows } from "./rows.js" */
/** @import { Store } from "./store.js" */

const MOST = 3;
/** @type {WeakMap<Element, string>} What each strip shows, so that it is rebuilt only when that changes. */
const looks = new WeakMap();

/** @param {Store} store @param {Rows} rows @param {number} first @param {number} last The rows on screen. */
export function showFarEnds(store, rows, first, last) {
  const { outline, selected } = store;
  const near = rows.shown.filter((index) => index >= first && index <= last).map((index) => outline.rows[index].id);
  // The selected row's arcs come first, as those are the ones in question.
  const ids = selected && near.includes(selected) ? [selected, ...near.filter((id) => id !== selected)] : near;
  const ends = ids
    .flatMap((id) => [...outline.into(id), ...outline.from(id)].map((link) => ({ link, own: id === selected, id })))
    .filter(({ link }) => store.shows(link))
    .map((end) => ({ ...end, far: end.link.source === end.id ? end.link.target : end.link.source }));
  const beyond = rows.shown[rows.shown.indexOf(last) + 1] ?? Infinity;
  for (const above of [true, false]) {
    const outside = ends.filter(({ far }) => (above ? outline.at(far) < first : outline.at(far) >= beyond));
    const most = Math.max(MOST, outside.filter(({ own }) => own).length);
    const strip = find(above ? "#far-above" : "#far-below");
    const look = String(
      outside.map(({ link, own, far }) => [signature(link), own, outline.name(far), outline.text(far)]),
    );
    if (looks.get(strip) === look) continue;
    looks.set(strip, look);
    const buttons = outside.slice(0, most).map(({ link, own, far }) => {
      const { label, colour } = store.relation(link.type);
      const go = () => store.select(far, far === link.target ? link : null);
      const attributes = { class: own ? "far-end own" : "far-end", title: outline.text(far), onclick: go };
      return tinted(h("button", attributes, h("span", {}, `${above ? "↑" : "↓"} ${label}`), quote(store, far)), colour);
    });
    const more = outside.length > most && h("span", { class: "note" }, `+${outside.length - most}`);
    strip.replaceChildren(...buttons, more || "");
  }
}
