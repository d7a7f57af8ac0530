/** One scenario with every system's output. Digits choose whose effect the world shows. */

import { bindKeys, kbd } from "../lib/keys.js";
import { bindSteps, showContext } from "./context.js";

const KEYS = [..."1234567890", "-", "="];

bindSteps("Scenarios", "scenario");
const viewer = await showContext();
const buttons = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("[data-act]")]);

/** @param {number} index */
function choose(index) {
  for (const [place, button] of buttons.entries()) button.ariaPressed = String(place === index);
  buttons[index].closest(".system-output")?.scrollIntoView({ block: "nearest" });
  viewer.showAct(index);
}

if (buttons.length) {
  const bindings = buttons.map((button, index) => {
    const label = `Show the effect of ${button.textContent}`;
    button.append(kbd(KEYS[index]));
    button.closest(".system-output")?.addEventListener("click", () => choose(index));
    return { keys: [KEYS[index]], label, run: () => choose(index) };
  });
  bindKeys("Systems", bindings);
  choose(0);
}
