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
  if (data?.copy) copyText(data.copy);
  else if (data?.toggleTheme !== undefined) toggleTheme();
  else if (data?.showKeys !== undefined) showKeys();
});

/**
 * A button's `data-confirm`, in which `{name}` stands for what the form's field of that name holds.
 * @param {string} text
 * @param {HTMLFormElement} form
 */
function question(text, form) {
  const values = new FormData(form);
  return text.replace(/\{(\w+)\}/g, (whole, name) => String(values.get(name) ?? whole));
}

/** Forms within `data-guard-forms` that were changed and not sent. Leaving them asks first. */
const unsent = new Set();
document.addEventListener("input", ({ target }) => {
  if (target instanceof Element && target.closest("[data-guard-forms]")) unsent.add(target.closest("form"));
});
addEventListener("beforeunload", (event) => unsent.size && event.preventDefault());

document.addEventListener("submit", (event) => {
  const [form, button] = [/** @type {HTMLFormElement} */ (event.target), event.submitter];
  const { confirm: asked, busy } = button?.dataset ?? {};
  if (asked && !confirm(question(asked, form))) return event.preventDefault();
  unsent.delete(form);
  // A slow form says that it is on its way, and cannot be sent twice.
  if (button && busy) setTimeout(() => Object.assign(button, { disabled: true, textContent: busy }));
});
