/** Small controls that the toolbar and the tabs share. */

import { h } from "../lib/dom.js";
import { kbd } from "../lib/keys.js";

/** @param {string} label @param {string} key @param {(event: MouseEvent) => unknown} run @param {boolean} [enabled] */
export function keyButton(label, key, run, enabled = true) {
  return h("button", { class: "small", disabled: !enabled, onclick: run }, label, kbd(key));
}

/** @param {() => unknown} go @param {boolean} current @param {...import("../lib/dom.js").Child} content A line of a panel's list. */
export function entry(go, current, ...content) {
  return h("button", { class: "entry", "aria-current": current && "true", onclick: go }, ...content);
}

/** Set an element's first text. Changing a text node is much cheaper than replacing it. @param {Element} element @param {string} text */
export function put(element, text) {
  const node = element.firstChild;
  if (!node) element.append(text);
  else if (node.nodeValue !== text) node.nodeValue = text;
}

const MOMENT = new Intl.DateTimeFormat(undefined, {
  day: "numeric",
  month: "short",
  hour: "2-digit",
  minute: "2-digit",
});

/** @param {string} timestamp */
export const moment = (timestamp) => MOMENT.format(new Date(timestamp));
