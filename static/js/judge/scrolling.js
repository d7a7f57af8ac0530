/** On a phone the page scrolls, and a new scenario must start at its world, not at its first candidate. */

import { find } from "../lib/dom.js";

const observer = new MutationObserver(() => scrollTo(0, 0));
for (const part of ["#candidates", "#ending"]) observer.observe(find(part), { childList: true });
