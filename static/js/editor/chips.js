/** How links and units are named wherever they appear. */

import { startsRightToLeft } from "../lib/direction.js";
import { h } from "../lib/dom.js";
import { isUnsettled } from "./graph.js";

/** @import { Link, Provenance } from "./graph.js" */
/** @import { Store } from "./store.js" */

/**
 * The CSP forbids style attributes, but not the CSSOM.
 * @template {HTMLElement | SVGElement} E
 * @param {E} element
 * @param {string} colour
 */
export function tinted(element, colour) {
  element.style.setProperty("--relation", colour);
  return element;
}

/** @param {number} confidence Rounded down, so that "90%" is never below a threshold of 0.9. */
export const percent = (confidence) => `${Math.floor(confidence * 100 + 1e-9)}%`;

/** @param {Provenance} link How it, or a label, came to be. */
export function provenance(link) {
  const odds = typeof link.confidence === "number" ? ` at ${percent(link.confidence)}` : "";
  const suggestion = `${link.model ?? "a parser"}${odds}`;
  const people = link.drawn_by?.length ? `drawn by ${link.drawn_by.join(", ")}` : "";
  if (link.origin === "suggested") return `suggested by ${suggestion}`;
  if (link.unreviewed) return `suggested by ${suggestion}, and left unreviewed by ${link.drawn_by?.join(", ")}`;
  return [link.bulk ? "accepted in bulk" : link.origin, people, link.model && `from ${suggestion}`]
    .filter(Boolean)
    .join(", ");
}

/** @param {number} reach */
const arrow = (reach) => (reach > 0 ? `↑${reach}` : `↓${-reach}`);

/** @param {Store} store @param {Link} link Its type, and how far away its source is. */
export function chip(store, link) {
  const { label, colour } = store.relation(link.type);
  const isLocked = store.scheme.locksLink(link);
  const element = h(
    "span",
    {
      class: ["chip", isUnsettled(link) && "unsettled", isLocked && "locked"].filter(Boolean).join(" "),
      "data-type": link.type,
      "data-origin": link.origin,
      title: `${label}, ${provenance(link)}${isLocked ? ", locked" : ""}`,
    },
    store.isFresh(link) && h("small", { class: "chip-new" }, "new"),
    h("span", { class: "chip-label" }, label),
    h("small", {}, arrow(store.outline.reach(link))),
    (link.origin === "suggested" || link.unreviewed) &&
      h("small", {}, typeof link.confidence === "number" ? percent(link.confidence) : "?"),
    Boolean(link.drawn_by?.length) && h("small", { class: "chip-people" }, link.drawn_by?.join(", ")),
  );
  return tinted(element, colour);
}

/** @param {Store} store @param {Link} link What is left of a suggestion that the parser has just taken back. */
export function ghost(store, link) {
  const reach = store.outline.reach(link);
  const title = "The parser withdrew this suggestion after your last edit.";
  return h("del", { class: "flag withdrawn", title }, `${store.relation(link.type).label} ${arrow(reach)}`);
}

/** @param {Store} store @param {string} id A row's number and text, on one line. */
export function quote({ outline }, id) {
  const text = outline.text(id);
  const classes = startsRightToLeft(text) ? "quote rtl" : "quote";
  return h("span", { class: classes }, h("b", {}, outline.name(id)), " ", h("bdi", {}, text));
}
