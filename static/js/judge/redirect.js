/** Sending a crowd worker on from the ending, unless they have gone back or something is not counted yet. */

import { h } from "../lib/dom.js";

const REDIRECT_MS = 8000;

export class Redirect {
  note = h("p", { class: "note", hidden: true });
  #url = "";
  #isHeld = false;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /** @param {string} url Empty for nowhere. */
  aim(url) {
    this.#url = url;
    this.#restart();
  }

  /** @param {boolean} isHeld */
  hold(isHeld) {
    if (isHeld === this.#isHeld) return;
    this.#isHeld = isHeld;
    this.#restart();
  }

  #restart() {
    clearTimeout(this.#timer);
    this.note.hidden = !this.#url;
    this.note.textContent = this.#isHeld
      ? "Some of your answers are not counted. You will be sent on once they are, or once you have discarded them."
      : "You will be sent on in a few seconds.";
    if (this.#url && !this.#isHeld) this.#timer = setTimeout(() => location.assign(this.#url), REDIRECT_MS);
  }
}
