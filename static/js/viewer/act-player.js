/** Which of a scene's acts is shown, and the playing of its moves. */

import { h } from "../lib/dom.js";
import { bindKeys, kbd } from "../lib/keys.js";

/** @import { Act } from "./acts.js" */
/** @import { Scene } from "./scene.js" */

/**
 * @typedef {object} Sequel What a Builder could do after the scene's last step.
 * @property {Act[]} [acts]
 * @property {boolean} [paired] Whether the two are shown beside each other, unless the target needs a pane.
 */

const DWELL_MS = 450;
const LONGEST_MS = 8000; // a long run is played faster

/** The acts that are shown together. @param {Scene} scene @param {Act[]} acts @param {boolean} paired @param {boolean} overlaid */
export function groupsOf(scene, acts, paired, overlaid) {
  return paired && (overlaid || !scene.fits.length) ? [acts] : acts.map((act) => [act]);
}

export class ActPlayer {
  /** @type {Act[]} */
  acts = [];
  index = 0;
  /** How many moves have been made, while they are played. @type {number | null} */
  played = null;
  #paired = false;
  /** @type {Act[][]} */
  #groups = [];
  #timer = 0;
  #changed;
  #isBound = false;
  #label = h("span", {}, "Play moves");
  #button = h("button", { type: "button", class: "small", onclick: () => this.toggle() }, this.#label);
  element = h("div", { class: "viewer-control viewer-play", hidden: true }, this.#button, kbd("Shift+p"));

  /** @param {() => void} changed Called at each move that is played, and when playing ends. */
  constructor(changed) {
    this.#changed = changed;
  }

  /** @param {Act[]} acts @param {boolean} paired */
  load(acts, paired) {
    this.#paired = paired;
    this.acts = acts;
    this.select(0);
    this.element.hidden = !acts.some(({ moves }) => moves.length);
    if (this.element.hidden || this.#isBound) return;
    this.#isBound = true;
    const label = "Play the candidate's moves, or stop";
    bindKeys("Moves", [{ keys: ["Shift+p"], label, run: () => this.toggle() }], { minor: true });
  }

  /** @param {number} index */
  select(index) {
    this.stop();
    this.index = index;
  }

  get shown() {
    return this.inTurn.at(-1) ?? [];
  }

  /** What can be shown, from the next one round to this one. */
  get inTurn() {
    return [...this.#groups.slice(this.index + 1), ...this.#groups.slice(0, this.index + 1)];
  }

  get #length() {
    return Math.max(0, ...this.shown.map(({ moves }) => moves.length));
  }

  /** @param {Scene} scene @param {boolean} overlaid */
  update(scene, overlaid) {
    this.#groups = groupsOf(scene, this.acts, this.#paired, overlaid);
    this.#button.disabled = !this.#length;
    this.#label.textContent = this.played === null ? "Play moves" : "Stop";
  }

  stop() {
    clearTimeout(this.#timer);
    this.played = null;
  }

  toggle() {
    if (this.played === null && this.#length) return this.#advance(0);
    this.stop();
    this.#changed();
  }

  /** @param {number} played */
  #advance(played) {
    const dwell = Math.min(DWELL_MS, LONGEST_MS / this.#length);
    if (played > this.#length) this.stop();
    else {
      this.played = played;
      this.#timer = setTimeout(() => this.#advance(played + 1), dwell);
    }
    this.#changed();
  }
}
