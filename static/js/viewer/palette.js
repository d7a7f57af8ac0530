/** The style sheet's colours as numbers, because WebGL cannot read CSS. */

import { h } from "../lib/dom.js";

/** @import { Rgb } from "./paints.js" */
/** @typedef {Record<string, Rgb>} Palette */

const PARTS = ["floor", "grid", "shadow", "mark", "taken", "builder", "compass"];

/** @param {HTMLElement} element Inside the viewer. @returns {Palette} */
export function readPalette(element) {
  // A custom property keeps `light-dark()` as text. Only a real property resolves it.
  const read = (/** @type {string} */ property) => {
    const probe = element.appendChild(h("span", { hidden: true }));
    probe.style.setProperty("color", `var(${property})`);
    const channels = getComputedStyle(probe).color.match(/[\d.]+/g) ?? [];
    probe.remove();
    return channels.slice(0, 3).map(Number);
  };
  return Object.fromEntries(PARTS.map((part) => [part, read(`--viewer-${part}`)]));
}

/** @param {() => void} listener Called when the page or the system changes theme. */
export function onThemeChange(listener) {
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", listener);
  new MutationObserver(listener).observe(document.documentElement, { attributeFilter: ["data-theme"] });
}
