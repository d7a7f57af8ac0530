/** One table of shortcuts a page. It both dispatches keys and fills the list that `?` opens. */

import { h, openDialog } from "./dom.js";
import { namesOf } from "./key-names.js";

/**
 * @typedef {object} Binding
 * @property {string[]} keys Such as `a`, `Shift+a`, `3`, `[`, `Space`, `Shift+ArrowUp` or `Mod+z` (Ctrl or ⌘).
 * @property {string} label What it does, for the list.
 * @property {string[]} [listed] What the list shows in place of the keys.
 * @property {(key: string) => void} run
 * @property {() => boolean} [when] The key is left alone while this is false.
 * @property {() => boolean} [isOffered] The list leaves the key out while this is false.
 * @property {boolean} [outranks] Whether it wins even over newer headings.
 * @property {boolean} [once] Whether holding the key down does no more than pressing it.
 */

/** @type {Map<string, Binding[]>} */
const groups = new Map();
/** @type {Set<string>} */
const minorHeadings = new Set();

/** @type {Record<string, string>} */
const SYMBOLS = {
  ArrowUp: "↑",
  ArrowDown: "↓",
  ArrowLeft: "←",
  ArrowRight: "→",
  Escape: "Esc",
  Backspace: "⌫",
  PageUp: "PgUp",
  PageDown: "PgDn",
  Shift: "⇧",
  Mod: /Mac|iPad|iPhone/.test(navigator.userAgent) ? "⌘" : "Ctrl",
};

/**
 * Set the shortcuts under one heading. The first binding that applies wins, newer headings first.
 * @param {string} heading
 * @param {Binding[]} bindings
 * @param {{minor?: boolean}} [options] A minor heading is listed after the page's own.
 */
export function bindKeys(heading, bindings, { minor = false } = {}) {
  groups.set(heading, bindings);
  if (minor) minorHeadings.add(heading);
}

/** @param {string} key A key as it is shown beside its control. */
export function kbd(key) {
  const parts = key.split(/\+(?=.)/).map((part) => SYMBOLS[part] ?? (part.length === 1 ? part.toUpperCase() : part));
  return h("kbd", {}, parts.join(" "));
}

/** @param {KeyboardEvent} event Whether the focused control needs this key for itself. */
function belongsToControl({ target, key }) {
  if (!(target instanceof Element)) return false;
  if (target.closest("dialog, textarea, select, input:not([type=range], [type=checkbox], [type=radio])")) return true;
  if (target.matches("input[type=range]")) return /^(Arrow|Home|End|Page)/.test(key);
  // A control that was clicked keeps the focus but not the keys: only someone who tabbed to it means it.
  return (key === "Enter" || key === " ") && target !== clicked && target.matches("a, button, summary, input");
}

export function showKeys() {
  const ordered = [...groups].sort(([a], [b]) => Number(minorHeadings.has(a)) - Number(minorHeadings.has(b)));
  const sections = ordered.map(([heading, bindings]) => {
    const offered = bindings.filter(({ isOffered }) => isOffered?.() ?? true);
    const rows = offered.flatMap(({ keys, label, listed = keys }) => [
      h("dt", { class: "row" }, listed.length > 4 ? [kbd(keys[0]), "…", kbd(keys[keys.length - 1])] : listed.map(kbd)),
      h("dd", {}, label),
    ]);
    return rows.length > 0 && h("section", {}, h("h3", {}, heading), h("dl", { class: "facts" }, rows));
  });
  openDialog("Keys", h("div", { class: "key-list" }, sections));
}

/** @type {Element | null} */
let clicked = null;
document.addEventListener("pointerdown", ({ target }) => {
  clicked = target instanceof Element ? target.closest("a, button, summary, input") : null;
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Tab") clicked = null;
  if (event.defaultPrevented || event.isComposing || belongsToControl(event)) return;
  // Escape must reach the browser, which closes a popover with it.
  if (document.querySelector(event.key === "Escape" ? "dialog[open], :popover-open" : "dialog[open]")) return;
  const bindings = [...groups.values()].reverse().flat();
  bindings.sort((a, b) => Number(Boolean(b.outranks)) - Number(Boolean(a.outranks)));
  for (const name of namesOf(event)) {
    const binding = bindings.find(({ keys, when }) => keys.includes(name) && (when?.() ?? true));
    if (binding || (name === "?" && groups.size)) {
      event.preventDefault();
      if (!binding) showKeys();
      else if (!(binding.once && event.repeat)) binding.run(name);
      return;
    }
  }
});
