/** Telling the server that the player is there, and where a Builder looks. None of it is work, so none is kept. */

import { api } from "../lib/api.js";

/** @import { Pose } from "../viewer/scene.js" */

const PASSING_MS = 250;

export class Presence {
  #url;
  #pose;
  #isMoving = false;
  #hasMoved = false;

  /** @param {string} url @param {() => Pose | undefined} pose */
  constructor(url, pose) {
    this.#url = url;
    this.#pose = pose;
  }

  /** @param {boolean} withPose */
  beat(withPose) {
    return this.#post({ pose: withPose ? this.#pose() : undefined });
  }

  /** Poses are shown while the camera moves, and the one at which it rests is stored. They go one at a time. */
  async moved() {
    this.#hasMoved = true;
    if (this.#isMoving) return;
    this.#isMoving = true;
    while (this.#hasMoved) {
      this.#hasMoved = false;
      const pause = new Promise((resolve) => setTimeout(resolve, PASSING_MS));
      await Promise.all([this.#post({ pose: this.#pose(), passing: true }), pause]);
      if (!this.#hasMoved) await this.beat(true);
    }
    this.#isMoving = false;
  }

  /** The next beat mends a failure, and the stream reports it. @param {object} body */
  #post(body) {
    return api(this.#url, body).catch(() => {});
  }
}
