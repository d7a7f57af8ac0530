/** The buttons and keys that choose how the world is shown. */

import { isolate } from "../lib/direction.js";
import { h } from "../lib/dom.js";
import { bindKeys, kbd } from "../lib/keys.js";

/** @import { View } from "./camera.js" */

/**
 * @typedef {object} Actions
 * @property {(view: View) => void} setView
 * @property {(overlaid: boolean) => void} setOverlaid
 * @property {(letters: boolean) => void} setLetters
 * @property {(yaw: number, pitch: number) => void} orbit
 * @property {(factor: number) => void} zoom
 */

/**
 * @typedef {object} State
 * @property {View} view
 * @property {boolean} overlaid
 * @property {boolean} letters
 * @property {boolean} canOverlay
 * @property {boolean} hasTarget Whether the scene has one, even if it is not shown now.
 * @property {boolean} hasPose
 * @property {string} builder What the corpus calls that role.
 * @property {boolean} flat Whether plans stand in for 3D.
 */

/** @type {View[]} */
const VIEWS = ["orbit", "top", "builder"];
/** @type {Record<string, [number, number]>} The structure turns the way of the arrow, as it does when dragged. */
export const TURNS = {
  "Shift+ArrowLeft": [-15, 0],
  "Shift+ArrowRight": [15, 0],
  "Shift+ArrowUp": [0, -10],
  "Shift+ArrowDown": [0, 10],
};
export const ZOOM = 1.2;

/** @param {string} label @param {() => void} onclick @param {string} [title] */
const button = (label, onclick, title) => h("button", { type: "button", class: "small", onclick, title }, label);

/** The label and the title of each of the views. @param {State} state */
function viewWords({ builder, hasPose }) {
  const name = isolate(builder);
  const home = hasPose ? `to the ${name}'s side` : "to where it began";
  return [
    ["Orbit", `Drag to turn, Shift and drag to move. Press again, or Shift+B, to return ${home}.`],
    ["Top", hasPose ? `From above, with the ${name}'s heading up the screen` : "From above"],
    [`${name}'s`, `Follow the ${name}, over their shoulder`],
  ];
}

/** @param {string} label @param {string} key @param {HTMLElement[]} buttons */
function group(label, key, buttons) {
  const choices = h("div", { class: "viewer-choices", role: "group", "aria-label": label }, buttons);
  return h("div", { class: "viewer-control" }, choices, kbd(key));
}

/** @param {Actions} actions @param {boolean} compact @param {HTMLElement} play The control for an act's moves. */
export function createControls(actions, compact, play) {
  /** @type {State} */
  let state = {
    view: "orbit",
    overlaid: false,
    letters: false,
    canOverlay: false,
    hasTarget: false,
    hasPose: false,
    builder: "",
    flat: false,
  };
  /** @param {View} view */
  const offered = (view) => (view === "builder" ? state.hasPose : view === "top" || !state.flat);
  const nextView = () => {
    const views = VIEWS.filter(offered);
    actions.setView(views[(views.indexOf(state.view) + 1) % views.length]);
  };
  const toggleLayout = () => actions.setOverlaid(!state.overlaid);
  const toggleLetters = () => actions.setLetters(!state.letters);

  const views = VIEWS.map((view) => button("", () => actions.setView(view)));
  const apart = button("Side by side", () => actions.setOverlaid(false));
  const overlaid = button("Overlaid", compact ? toggleLayout : () => actions.setOverlaid(true));
  const letters = button("Letters", toggleLetters, "Write each colour's letter on its blocks");
  const layout = group("Layout", "Shift+o", compact ? [overlaid] : [apart, overlaid]);
  const [out, into] = [1 / ZOOM, ZOOM].map((factor) => button(factor > 1 ? "+" : "−", () => actions.zoom(factor)));
  out.ariaLabel = out.title = "Zoom out";
  into.ariaLabel = into.title = "Zoom in";
  const zoom = h(
    "div",
    { class: "viewer-control viewer-zoom push" },
    h("span", { class: "viewer-hint" }, "Drag or ", kbd("Shift+arrows"), " to orbit"),
    h("div", { class: "viewer-choices" }, out, into),
  );

  const solid = () => !state.flat;
  bindKeys(
    "3D view",
    [
      { keys: ["Shift+v"], label: "The next view", run: nextView },
      { keys: ["Shift+b"], label: "Back to the first view", run: () => actions.setView("orbit") },
      {
        keys: ["Shift+o"],
        label: "Side by side or overlaid",
        run: toggleLayout,
        when: () => state.canOverlay,
        isOffered: () => state.hasTarget,
      },
      { keys: ["Shift+l"], label: "Letters on the blocks", run: toggleLetters },
      {
        keys: Object.keys(TURNS),
        listed: ["Shift+arrows"],
        label: "Orbit",
        run: (key) => actions.orbit(...TURNS[key]),
        when: solid,
      },
      { keys: ["+", "=", "-"], label: "Zoom", run: (key) => actions.zoom(key === "-" ? 1 / ZOOM : ZOOM), when: solid },
    ],
    { minor: true },
  );

  function showViews() {
    viewWords(state).forEach(([label, title], index) => {
      const choice = views[index];
      if (choice.textContent !== label) choice.replaceChildren(h("span", {}, label));
      choice.title = title;
      choice.ariaPressed = String(VIEWS[index] === state.view);
      choice.disabled = !offered(VIEWS[index]);
      choice.hidden = VIEWS[index] === "builder" && !state.hasPose;
    });
  }
  showViews();

  return {
    element: h(
      "div",
      { class: "viewer-controls" },
      group("View", "Shift+v", views),
      layout,
      group("Colours", "Shift+l", [letters]),
      play,
      !compact && zoom,
    ),
    /** @param {State} next */
    update(next) {
      // Plans are always from the top. They can still turn with the Builder.
      state = next.flat && next.view === "orbit" ? { ...next, view: "top" } : next;
      showViews();
      apart.ariaPressed = String(!state.overlaid);
      overlaid.ariaPressed = String(state.overlaid);
      letters.ariaPressed = String(state.letters);
      apart.disabled = overlaid.disabled = !state.canOverlay;
      layout.hidden = !state.hasTarget;
      zoom.hidden = state.flat;
    },
  };
}
