/** Keys for the list of a study's outputs. */

import { find } from "../lib/dom.js";
import { bindKeys } from "../lib/keys.js";

const links = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(".outputs tbody a")]);
const pages = /** @type {HTMLElement[]} */ ([...document.querySelectorAll('nav[aria-label="Pages"] a')]);

/** @param {string} name */
const turn = (name) => pages.find(({ textContent }) => textContent === name)?.click();

/** Past either end of the list, it turns the page. @param {number} step */
function move(step) {
  const at = links.indexOf(/** @type {HTMLElement} */ (document.activeElement));
  const link = links[at < 0 ? 0 : at + step];
  if (link) link.focus();
  else turn(step > 0 ? "Next" : "Previous");
}

bindKeys("Outputs", [
  { keys: ["j"], label: "Next scenario", run: () => move(1) },
  { keys: ["k"], label: "Previous scenario", run: () => move(-1) },
  { keys: ["n"], label: "Next page", run: () => turn("Next") },
  { keys: ["p"], label: "Previous page", run: () => turn("Previous") },
  { keys: ["/"], label: "Search", run: () => find("#q").focus() },
]);
