/** What stands in for a `Viewer` on a page whose games have no world. It loads nothing that draws. */

import { EMPTY_SCENE } from "./scene.js";

/** @import { Scene } from "./scene.js" */

export class Playhead {
  scene = EMPTY_SCENE;
  step = 0;
  /** @type {((step: number) => void)[]} */
  #listeners = [];

  /** @param {Scene} scene @param {number} [step] */
  load(scene, step = scene.events.length) {
    this.scene = scene;
    this.setStep(step);
  }

  /** @param {number} step */
  setStep(step) {
    this.step = Math.min(Math.max(Math.trunc(step) || 0, 0), this.scene.events.length);
    for (const listener of this.#listeners) listener(this.step);
  }

  /** @param {(step: number) => void} listener */
  onStep(listener) {
    this.#listeners.push(listener);
  }
}
