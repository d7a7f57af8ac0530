/** One item with its replay. Digits choose for the first criterion with no majority, and Enter saves all. */

import { find, h } from "../lib/dom.js";
import { bindKeys } from "../lib/keys.js";
import { bindSteps, showContext } from "./context.js";

bindSteps("Items", "item");

/** @param {ParentNode} parent */
const choicesIn = (parent) => [
  .../** @type {NodeListOf<HTMLInputElement>} */ (parent.querySelectorAll("label input:enabled")),
];

/** @param {Element} criterion */
function giveDigitsTo(criterion) {
  const choices = choicesIn(criterion)
    .slice(0, 9)
    .map((input, index) => {
      const label = input.value || "None of the tied options";
      input.parentElement?.append(h("kbd", { "aria-hidden": "true" }, index + 1));
      return { keys: [String(index + 1)], label, run: () => input.click() };
    });
  bindKeys("Options", choices);
}

const form = document.querySelector("form.settle");
if (form instanceof HTMLFormElement) {
  const first = form.querySelector("[data-open]");
  if (first) giveDigitsTo(first);
  form.addEventListener("change", ({ target }) => {
    if (!(target instanceof HTMLInputElement) || !target.checked) return;
    // “None of the tied options”, whose value is empty, rules the others out, and they rule it out.
    for (const other of choicesIn(form)) {
      if (other.name === target.name && !other.value !== !target.value) other.checked = false;
    }
  });
  find("button", form).append(h("kbd", {}, "Enter"));
  bindKeys("Decision", [{ keys: ["Enter"], label: "Save the decision", run: () => form.requestSubmit() }]);
}

await showContext();
