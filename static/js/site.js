/** Behaviour that templates ask for with data attributes. */

import { copyText } from "./lib/clipboard.js";
import { showKeys } from "./lib/keys.js";

function toggleTheme() {
  const root = document.documentElement.dataset;
  const dark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.theme = dark ? "light" : "dark";
  localStorage.theme = root.theme;
}

document.addEventListener("click", (event) => {
  const data = event.target instanceof Element ? event.target.closest("button")?.dataset : undefined;
  if (data?.confirm && !confirm(data.confirm)) event.preventDefault();
  else if (data?.copy) copyText(data.copy);
  else if (data?.toggleTheme !== undefined) toggleTheme();
  else if (data?.showKeys !== undefined) showKeys();
});

// A slow form says that it is on its way, and cannot be sent twice.
document.addEventListener("submit", ({ submitter }) => {
  if (!(submitter instanceof HTMLButtonElement) || !submitter.dataset.busy) return;
  setTimeout(() => Object.assign(submitter, { disabled: true, textContent: submitter.dataset.busy }));
});

// Leaving a form that was changed and not sent asks first.
const unsent = new Set();
document.addEventListener("input", ({ target }) => {
  if (target instanceof Element) unsent.add(target.closest("[data-guard-forms] form"));
  unsent.delete(null);
});
document.addEventListener("submit", ({ target }) => unsent.delete(target));
addEventListener("beforeunload", (event) => unsent.size && event.preventDefault());

const sections = /** @type {NodeListOf<HTMLAnchorElement>} */ (document.querySelectorAll(".top nav a"));
const current = [...sections].findLast((link, index) =>
  index ? location.pathname.startsWith(link.pathname) : location.pathname === link.pathname,
);
current?.setAttribute("aria-current", "page");
