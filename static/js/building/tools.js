/** The buttons and keys of the building controls. */

import { h } from "../lib/dom.js";
import { bindKeys, kbd } from "../lib/keys.js";
import { TURNS, ZOOM } from "../viewer/controls.js";

/** @import { Binding } from "../lib/keys.js" */
/** @import { Standpoint } from "./standpoint.js" */
/** @import { Vector } from "../viewer/space.js" */

/**
 * @typedef {object} Actions
 * @property {(step: Vector) => void} step Moves the cursor right, up and away.
 * @property {(kind: "place" | "pick") => void} build At the cursor.
 * @property {() => void} undo
 * @property {(picks: boolean) => void} setPicking
 * @property {() => void} toggleLetters
 * @property {(change: (camera: Standpoint) => void) => void} look
 */

/** @type {Record<string, Vector>} */
const LEVEL = { ArrowLeft: [-1, 0, 0], ArrowRight: [1, 0, 0], ArrowUp: [0, 0, 1], ArrowDown: [0, 0, -1] };

/** @param {string} label @param {string} key @param {string} title @param {() => void} onclick */
const button = (label, key, title, onclick) =>
  h("button", { type: "button", class: "small", title, onclick }, label, key && kbd(key));

/** @param {string} label @param {HTMLElement[]} buttons */
const group = (label, buttons) => h("div", { class: "viewer-choices", role: "group", "aria-label": label }, buttons);

/** @param {Actions} actions @param {Binding[]} colourKeys */
export function createTools({ step, build, undo, setPicking, toggleLetters, look }, colourKeys) {
  /** @param {number} quarters */
  const walk = (quarters) => look((camera) => camera.walk(quarters));
  /** @param {number} factor */
  const zoom = (factor) => look((camera) => camera.zoom(factor));
  const straighten = () => look((camera) => camera.straighten());
  const place = button("Place", "", "A click or a tap places a block", () => setPicking(false));
  const pick = button("Pick up", "", "A click or a tap picks a block up", () => setPicking(true));
  const back = button("Undo", "u", "Take back your last move", undo);
  const letters = button("Letters", "Shift+l", "Write each colour's letter on its blocks", toggleLetters);
  const left = button("↻", "a", "Walk round to the left", () => walk(1));
  const right = button("↺", "d", "Walk round to the right", () => walk(-1));
  const out = button("−", "", "Zoom out", () => zoom(1 / ZOOM));
  const into = button("+", "", "Zoom in", () => zoom(ZOOM));
  for (const each of [left, right, out, into]) each.ariaLabel = each.title;
  const zooms = group("Zoom", [out, into]);
  const hint = h(
    "span",
    { class: "building-hint" },
    h("span", {}, "Right-click picks up. Drag turns. "),
    h("span", {}, [kbd("arrows"), kbd("w"), kbd("s")], " aim, ", kbd("Space"), " places, ", kbd("x"), " picks up"),
  );
  const element = h(
    "div",
    { class: "viewer-controls" },
    group("What a click does", [place, pick]),
    back,
    group("Turn", [left, right]),
    zooms,
    letters,
    hint,
  );

  /** @param {string} heading @param {Binding[]} bindings */
  function bind(heading, bindings) {
    const isShown = () => element.isConnected;
    const whileShown = bindings.map((binding) => ({ ...binding, when: isShown, isOffered: isShown }));
    bindKeys(heading, whileShown);
  }
  bind("Building", [
    {
      keys: Object.keys(LEVEL),
      label: "Move the cursor left, right, away or towards you",
      run: (key) => step(LEVEL[key]),
    },
    { keys: ["w", "PageUp"], label: "Move it up", run: () => step([0, 1, 0]) },
    { keys: ["s", "PageDown"], label: "Move it down", run: () => step([0, -1, 0]) },
    { keys: ["Space", "Enter"], label: "Place a block", run: () => build("place"), once: true },
    { keys: ["x", "Delete", "Backspace"], label: "Pick a block up", run: () => build("pick"), once: true },
    { keys: ["u", "Mod+z"], label: "Undo", run: undo, once: true },
    ...colourKeys,
  ]);
  bind("3D view", [
    {
      keys: ["a", "d"],
      label: "Walk round to the left or the right",
      run: (key) => walk(key === "a" ? 1 : -1),
      once: true,
    },
    {
      keys: Object.keys(TURNS),
      listed: ["Shift+arrows"],
      label: "Orbit",
      run: (key) => look((camera) => camera.orbit(...TURNS[key])),
    },
    { keys: ["+", "=", "-"], label: "Zoom", run: (key) => zoom(key === "-" ? 1 / ZOOM : ZOOM) },
    { keys: ["Shift+b"], label: "Straighten the view", run: straighten },
    { keys: ["Shift+l"], label: "Letters on the blocks", run: toggleLetters },
  ]);

  return {
    element,
    /** @param {Record<"picks" | "hasLetters" | "canUndo" | "flat", boolean>} state */
    update({ picks, hasLetters, canUndo, flat }) {
      place.ariaPressed = String(!picks);
      pick.ariaPressed = String(picks);
      letters.ariaPressed = String(hasLetters);
      back.disabled = !canUndo;
      zooms.hidden = flat;
    },
  };
}
