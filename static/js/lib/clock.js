/** Time spent working. A pause counts up to a limit, since reading is work and lunch is not. */

const DAY_S = 86_400;

export class Clock {
  #seconds = 0;
  #last = performance.now();
  #longestPause;

  /** @param {number} longestPause In seconds. @param {string[]} signs The events that end a pause. */
  constructor(longestPause, signs) {
    this.#longestPause = longestPause;
    for (const type of signs) addEventListener(type, () => this.#tick(), { capture: true, passive: true });
    document.addEventListener("visibilitychange", () => {
      if (document.hidden) this.#tick();
      else this.#last = performance.now();
    });
  }

  /** To a tenth, up to the last sign of work. */
  get seconds() {
    return Math.min(Math.round(this.#seconds * 10) / 10, DAY_S);
  }

  /** @param {number} [seconds] Already spent. */
  restart(seconds = 0) {
    this.#seconds = seconds;
    this.#last = performance.now();
  }

  #tick() {
    const now = performance.now();
    this.#seconds += Math.min((now - this.#last) / 1000, this.#longestPause);
    this.#last = now;
  }
}
