/** A candidate's text in which words are chosen, by mouse, touch or keys, so that they can be given a label. */

import { startsRightToLeft } from "../lib/direction.js";
import { h } from "../lib/dom.js";
import { markedText } from "./marked-text.js";
import { wordsOf } from "./spans.js";

/** @import { Span, Stretch } from "./spans.js" */

export class Marker {
  element = h("span", { class: "marker", dir: "auto" });
  /** Whether words can be chosen now. */
  isOn = false;
  #words;
  #changed;
  /** The word that the choice started from, or null if there is none. @type {number | null} */
  #anchor = null;
  /** The word at its other end. It outlasts the choice, so that the arrows go on from there. */
  #head = -1;
  #isDragging = false;
  /** @type {Span[] | null} */
  #drawn = null;

  /** @param {string} text @param {() => void} changed Called when other words are chosen. */
  constructor(text, changed) {
    this.text = text;
    this.#words = wordsOf(text);
    this.#changed = changed;
    let pointer = "mouse";
    this.element.addEventListener("pointerdown", (event) => {
      pointer = event.pointerType;
      if (pointer !== "mouse" || event.button !== 0 || !this.#point(event.target, event.shiftKey)) return;
      this.#isDragging = true;
      addEventListener("pointerup", () => (this.#isDragging = false), { once: true });
    });
    this.element.addEventListener("pointerover", ({ target }) => this.#isDragging && this.#point(target, true));
    // A finger that drags scrolls the page, so it taps the first word and then the last.
    this.element.addEventListener("click", ({ target }) => pointer !== "mouse" && this.#tap(target));
  }

  /** @returns {Stretch | null} */
  get choice() {
    if (this.#anchor === null) return null;
    const [first, last] = [Math.min(this.#anchor, this.#head), Math.max(this.#anchor, this.#head)];
    return { start: this.#words[first].start, end: this.#words[last].end };
  }

  clear() {
    this.#anchor = null;
  }

  /** @param {number} rightwards 1 or -1. @param {boolean} extend */
  step(rightwards, extend) {
    const by = startsRightToLeft(this.text) ? -rightwards : rightwards;
    const last = this.#words.length - 1;
    const from = this.#head < 0 && by < 0 ? last + 1 : this.#head;
    this.#choose(Math.min(Math.max(from + by, 0), last), extend);
    this.element.querySelector(`[data-start="${this.#words[this.#head].start}"]`)?.scrollIntoView({ block: "nearest" });
  }

  /** @param {Span[]} [spans] */
  paint(spans = this.#drawn ?? []) {
    // New elements under a pointer would end its drag.
    const isSame = JSON.stringify(spans) === JSON.stringify(this.#drawn);
    if (!isSame) this.element.replaceChildren(...markedText(this.text, spans, this.#words));
    this.#drawn = spans;
    this.element.classList.toggle("on", this.isOn);
    const { start, end } = this.choice ?? { start: 0, end: 0 };
    for (const piece of this.element.children) {
      const at = Number(piece.getAttribute("data-start"));
      piece.classList.toggle("chosen", at >= start && at < end);
    }
  }

  /** @param {EventTarget | null} target */
  #wordAt(target) {
    const at = target instanceof HTMLElement && this.isOn ? Number(target.dataset.start) : Number.NaN;
    return this.#words.findIndex(({ start, end }) => at >= start && at < end);
  }

  /** @param {EventTarget | null} target @param {boolean} extend @returns {boolean} Whether it is a word. */
  #point(target, extend) {
    const word = this.#wordAt(target);
    if (word >= 0) this.#choose(word, extend);
    return word >= 0;
  }

  /** @param {EventTarget | null} target */
  #tap(target) {
    const word = this.#wordAt(target);
    if (word < 0) return;
    const isChosen = this.#anchor !== null && (word - this.#anchor) * (word - this.#head) <= 0;
    if (!isChosen) return this.#choose(word, true);
    this.clear();
    this.#changed();
  }

  /** @param {number} word @param {boolean} extend */
  #choose(word, extend) {
    if (!extend || this.#anchor === null) this.#anchor = word;
    this.#head = word;
    this.#changed();
  }
}
