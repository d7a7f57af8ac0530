/** The colours to build with, each with its key and how many are left. */

import { h } from "../lib/dom.js";
import { coatsOf } from "../viewer/paints.js";
import { countColours } from "../viewer/scene.js";

/** @import { Binding } from "../lib/keys.js" */
/** @import { Arena, World } from "../viewer/scene.js" */

const SECOND_DIGIT_MS = 1000;

export class Stock {
  #paints;
  #index;
  #chosen;
  #slots;
  /** The first digit of what may become a number of two. */
  #typed = { digit: "", at: 0 };

  /** @param {Arena} arena @param {() => void} chosen */
  constructor(arena, chosen) {
    const coats = coatsOf(arena);
    this.#paints = arena.colours;
    this.#chosen = chosen;
    this.#index = Math.max(
      0,
      arena.colours.findIndex(({ stock }) => stock !== 0),
    );
    this.#slots = arena.colours.map(({ name, stock }, index) => {
      const swatch = h("span", { class: "stock-swatch", "aria-hidden": "true" });
      const left = h("span", { class: "stock-left" });
      left.style.width = `${String(stock).length}ch`;
      const button = h(
        "button",
        { type: "button", class: "small", "data-colour": name, onclick: () => this.#choose(index) },
        h("kbd", { "aria-hidden": "true" }, index + 1),
        swatch,
        h("bdi", {}, name),
        stock !== undefined && [left, h("span", { class: "unseen" }, "left")],
      );
      return { button, swatch, left, letter: coats[name].letter };
    });
    const buttons = this.#slots.map(({ button }) => button);
    this.element = h("div", { class: "stock", role: "group", "aria-label": "Colours" }, buttons);
  }

  get colour() {
    return this.#paints[this.#index].name;
  }

  /** @returns {Binding[]} */
  get bindings() {
    const { length } = this.#paints;
    return [
      {
        keys: [..."1234567890"],
        listed: [length > 1 ? `1–${length}` : "1"],
        label: length > 9 ? "Choose a colour. Type both digits of its number." : "Choose a colour",
        run: (digit) => this.#type(digit),
        once: true,
      },
      {
        keys: ["[", "]"],
        label: "The colour before or after",
        run: (key) => this.#choose((this.#index + (key === "]" ? 1 : length - 1)) % length),
      },
    ];
  }

  /** @param {World} world @param {boolean} letters */
  update(world, letters) {
    const used = countColours(world.values());
    this.#slots.forEach(({ button, swatch, left, letter }, index) => {
      const { name, stock = Infinity } = this.#paints[index];
      const number = Math.max(0, stock - (used.get(name) ?? 0));
      left.textContent = String(number);
      swatch.textContent = letters ? letter : "";
      button.classList.toggle("spent", !number);
      button.ariaPressed = String(index === this.#index);
      // Keys choose among them, so that Tab need not pass 32.
      button.tabIndex = index === this.#index ? 0 : -1;
    });
  }

  /** @param {string} digit */
  #type(digit) {
    const now = performance.now();
    const both = Number(this.#typed.digit + digit);
    const continues = both > 9 && both <= this.#paints.length && now - this.#typed.at < SECOND_DIGIT_MS;
    this.#typed = { digit: continues ? "" : digit, at: now };
    const index = (continues ? both : Number(digit)) - 1;
    if (this.#paints[index]) this.#choose(index);
  }

  /** @param {number} index */
  #choose(index) {
    this.#index = index;
    const { button } = this.#slots[index];
    this.element.scrollTop = button.offsetTop - button.offsetHeight / 2;
    this.#chosen();
  }
}
