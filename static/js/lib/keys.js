/** One table of shortcuts a page. It both dispatches keys and fills the list that `?` opens. */

import { h, openDialog } from "./dom.js";

/**
 * @typedef {object} Binding
 * @property {string[]} keys Such as `a`, `Shift+a`, `3`, `[`, `Space`, `Shift+ArrowUp` or `Mod+z` (Ctrl or ⌘).
 * @property {string} label What it does, for the list.
 * @property {(key: string) => void} run
 * @property {() => boolean} [when] The key is left alone while this is false.
 */

/** @type {Map<string, Binding[]>} */
const groups = new Map();

/** @type {Record<string, string>} */
const SYMBOLS = {
  ArrowUp: "↑",
  ArrowDown: "↓",
  ArrowLeft: "←",
  ArrowRight: "→",
  Escape: "Esc",
  Backspace: "⌫",
  Shift: "⇧",
  Mod: /Mac|iPad|iPhone/.test(navigator.userAgent) ? "⌘" : "Ctrl",
};

/**
 * Set the shortcuts under one heading. The first binding that applies wins, newer headings first.
 * @param {string} heading
 * @param {Binding[]} bindings
 */
export function bindKeys(heading, bindings) {
  groups.set(heading, bindings);
}

/** @param {string} key A key as it is shown beside its control. */
export function kbd(key) {
  const parts = key.split(/\+(?=.)/).map((part) => SYMBOLS[part] ?? (part.length === 1 ? part.toUpperCase() : part));
  return h("kbd", {}, parts.join(" "));
}

/**
 * The names that a key press answers to, best first. The physical key is the fallback, for layouts
 * whose digits need Shift (AZERTY) or whose letters are not Latin.
 * @param {KeyboardEvent} event
 */
function namesOf(event) {
  const altGr = event.getModifierState("AltGraph");
  if (event.altKey && !altGr && /^([a-z0-9]|.{2,})$/i.test(event.key)) return [];
  const mod = (event.ctrlKey || event.metaKey) && !altGr ? "Mod+" : "";
  const shift = event.shiftKey ? "Shift+" : "";
  const key = event.key === " " ? "Space" : event.key;
  if (key.length > 1) return [mod + shift + key];
  if (/[a-z]/i.test(key)) return [mod + shift + key.toLowerCase()];
  const physical = /^Digit/.test(event.code) || /\p{L}/u.test(key) ? /^(?:Key|Digit)(.)$/.exec(event.code) : null;
  return physical ? [mod + key, mod + shift + physical[1].toLowerCase()] : [mod + key];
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
  const sections = [...groups].map(([heading, bindings]) => {
    const rows = bindings.flatMap(({ keys, label }) => [
      h("dt", { class: "row" }, keys.length > 4 ? [kbd(keys[0]), "…", kbd(keys[keys.length - 1])] : keys.map(kbd)),
      h("dd", {}, label),
    ]);
    return h("section", {}, h("h3", {}, heading), h("dl", { class: "facts" }, rows));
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
  if (document.querySelector("dialog[open]")) return;
  const bindings = [...groups.values()].reverse().flat();
  for (const name of namesOf(event)) {
    const binding = bindings.find(({ keys, when }) => keys.includes(name) && (when?.() ?? true));
    if (binding || (name === "?" && groups.size)) {
      event.preventDefault();
      if (binding) binding.run(name);
      else showKeys();
      return;
    }
  }
});
