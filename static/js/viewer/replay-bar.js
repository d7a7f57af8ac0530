/** Play, pause, step and scrub. */

import { h, svg } from "../lib/dom.js";
import { bindKeys, kbd } from "../lib/keys.js";
import { describeEvent } from "./describe.js";
import { isMove } from "./scene.js";

/** @import { GameEvent } from "./scene.js" */

const ICONS = {
  first: "M2 2h1.6v8H2zM10 2v8L4.2 6z",
  back: "M8.2 1.6l1.1 1.1L6 6l3.3 3.3-1.1 1.1L3.8 6z",
  play: "M3 1.5v9L10.5 6z",
  pause: "M2.5 2H5v8H2.5zM7 2h2.5v8H7z",
  forward: "M3.8 1.6L2.7 2.7 6 6 2.7 9.3l1.1 1.1L8.2 6z",
  last: "M8.4 2H10v8H8.4zM2 2v8l5.8-4z",
};
const SPEEDS = [1, 2, 4];

/** How long a step stays, in milliseconds: a message, long enough to skim. @param {GameEvent | undefined} event */
const dwell = (event) => (!event || isMove(event) ? 450 : Math.min(3000, 700 + 25 * event.text.length));

/** @param {string} label @param {keyof typeof ICONS} icon @param {string} key @param {() => void} onclick */
function button(label, icon, key, onclick) {
  const picture = svg("svg", { viewBox: "0 0 12 12", "aria-hidden": "true" }, svg("path", { d: ICONS[icon] }));
  const classes = icon === "first" || icon === "last" ? "quiet small viewer-end" : "quiet small";
  const attributes = { type: "button", class: classes, "aria-label": label, title: label, onclick };
  return h("button", attributes, picture, kbd(key));
}

export class ReplayBar {
  /** @type {GameEvent[]} */
  #events = [];
  #step = 0;
  #speed = SPEEDS[0];
  /** @type {number | null} */
  #timer = null;
  #go;
  #play = button("Play", "play", "Space", () => this.#toggle());
  #slider = h("input", { type: "range", min: 0, max: 0, "aria-label": "Step" });
  #position = h("span", { class: "viewer-position" });

  /** @param {(step: number) => void} go @param {{compact: boolean, stepKeys: boolean}} options */
  constructor(go, { compact, stepKeys }) {
    this.#go = go;
    /** @param {() => number} step */
    const jump = (step) => () => {
      this.pause();
      go(step());
    };
    const first = jump(() => 0);
    const back = jump(() => this.#step - 1);
    const forward = jump(() => this.#step + 1);
    const last = jump(() => this.#events.length);
    this.#slider.oninput = jump(() => this.#slider.valueAsNumber);
    // A slider that kept the focus after a drag would take the page's arrow keys.
    this.#slider.onpointerup = () => this.#slider.blur();
    const speed = h("button", { type: "button", class: "quiet small", title: "Playback speed" }, "1×");
    speed.onclick = () => {
      this.#speed = SPEEDS[(SPEEDS.indexOf(this.#speed) + 1) % SPEEDS.length];
      speed.textContent = `${this.#speed}×`;
    };
    this.element = h(
      "div",
      { class: "viewer-replay", role: "group", "aria-label": "Replay" },
      !compact && button("First step", "first", "<", first),
      button("Previous step", "back", stepKeys ? "ArrowLeft" : ",", back),
      this.#play,
      button("Next step", "forward", stepKeys ? "ArrowRight" : ".", forward),
      !compact && button("Last step", "last", ">", last),
      this.#slider,
      this.#position,
      !compact && speed,
    );
    /** @param {string} key @param {string} alias */
    const keys = (key, alias) => (stepKeys ? [alias, key] : [key]);
    bindKeys(
      "Replay",
      [
        { keys: ["Space"], label: "Play or pause", run: () => this.#toggle() },
        { keys: keys(",", "ArrowLeft"), label: "Previous step", run: back },
        { keys: keys(".", "ArrowRight"), label: "Next step", run: forward },
        { keys: keys("<", "Home"), label: "First step", run: first },
        { keys: keys(">", "End"), label: "Last step", run: last },
      ],
      { minor: true },
    );
  }

  /** @param {GameEvent[]} events @param {number} step */
  update(events, step) {
    this.#events = events;
    this.#step = step;
    this.#slider.max = String(events.length);
    this.#slider.value = String(step);
    this.#slider.ariaValueText = `${step} of ${events.length}. ${step ? describeEvent(events[step - 1]) : "Start"}`;
    this.#slider.disabled = this.#play.disabled = !events.length;
    // Figure spaces keep the slider from changing length under the pointer.
    this.#position.textContent = `${String(step).padStart(this.#slider.max.length, "\u2007")} / ${events.length}`;
  }

  pause() {
    if (this.#timer === null) return;
    clearTimeout(this.#timer);
    this.#timer = null;
    this.#label("Play", "play");
  }

  #toggle() {
    if (this.#timer !== null) return this.pause();
    if (!this.#events.length) return;
    this.#label("Pause", "pause");
    this.#advance(this.#step < this.#events.length ? this.#step + 1 : 0);
  }

  /** @param {number} step */
  #advance(step) {
    // The timer is set first, so that a listener which pauses has the last word.
    this.#timer = setTimeout(() => this.#advance(step + 1), dwell(this.#events[step - 1]) / this.#speed);
    if (step >= this.#events.length) this.pause();
    this.#go(step);
  }

  /** @param {string} label @param {keyof typeof ICONS} icon */
  #label(label, icon) {
    this.#play.ariaLabel = this.#play.title = label;
    this.#play.querySelector("path")?.setAttribute("d", ICONS[icon]);
  }
}
