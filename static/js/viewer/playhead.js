/** What stands in for a `Viewer` on a page whose games have no world. It loads nothing that draws. */

import { EMPTY_SCENE } from "./scene.js";

/** @import { Scene } from "./scene.js" */

export class Playhead {
  scene = EMPTY_SCENE;
  step = 0;
  /** @type {((step: number) => void)[]} */
  #listeners = [];

  /** @param {Scene} scene @param {number} [step] @param {object} [_options] */
  load(scene, step = scene.events.length, _options = {}) {
    this.scene = scene;
    this.setStep(step);
  }

  /** With no world, an act has nothing to show. @param {number} _index */
  showAct(_index) {}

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
