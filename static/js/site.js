/** Behaviour that templates ask for with data attributes. */

import { csrfToken, newKey } from "./lib/api.js";
import { copyText } from "./lib/clipboard.js";
import { toast } from "./lib/dom.js";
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

/** Names this showing of the page. The server does the work of equal sendings from it once. */
let showing = newKey();
/** @type {Map<HTMLElement, number>} When each button, or form without one, was last sent. */
const sentAt = new Map();
/** @type {Map<HTMLElement, Node[]>} What each busy button said before. */
const labels = new Map();
const REPEAT_MS = 2000; // not for ever, because a download or a stopped sending leaves the page in place

// Back can bring the page as it was left. Sending a form from it then is meant.
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  showing = newKey();
  for (const [button, label] of labels) {
    button.replaceChildren(...label);
    button.removeAttribute("disabled");
  }
  labels.clear();
  sentAt.clear();
});

/** @param {{formData: FormData}} event */
function sign({ formData }) {
  if (!formData.has("csrfmiddlewaretoken")) return;
  formData.set("showing", showing);
  formData.set("shown_to", document.body.dataset.person ?? "");
  if (csrfToken()) formData.set("csrfmiddlewaretoken", csrfToken());
}
document.addEventListener("formdata", (event) => sign(/** @type {FormDataEvent} */ (event)));

// A quick server has the next page up before a double click ends, with a button in the same place.
document.addEventListener("click", (event) => {
  const button = event.target instanceof Element ? event.target.closest("button") : null;
  const posts = button?.type === "submit" && button.form?.getAttribute("method") === "post";
  if (posts && event.detail > 1) event.preventDefault();
});

// A browser does not send a form with a wrong field, and says nothing if that field is out of sight.
document.addEventListener("invalid", ({ target }) => reveal(/** @type {HTMLInputElement} */ (target)), true);

/** @param {HTMLInputElement} field */
function reveal(field) {
  for (let fold = field.closest("details"); fold; fold = fold.parentElement?.closest("details") ?? null) {
    fold.open = true;
  }
  if (field.getClientRects().length) return;
  const label = field.labels?.[0]?.textContent?.trim() ?? field.name;
  toast(`“${label}”, which your other choices have hidden, needs mending. ${field.validationMessage}`);
}

/** A slow form says that it is on its way. @param {HTMLElement} button @param {string} words */
function showBusy(button, words) {
  labels.set(button, [...button.childNodes]);
  Object.assign(button, { disabled: true, textContent: words });
}

document.addEventListener("submit", (event) => {
  const [form, button] = [/** @type {HTMLFormElement} */ (event.target), event.submitter];
  const { confirm: asked, busy } = button?.dataset ?? {};
  const sender = button ?? form;
  if (performance.now() - (sentAt.get(sender) ?? -REPEAT_MS) < REPEAT_MS) return event.preventDefault();
  if (asked && !confirm(question(asked, form))) return event.preventDefault();
  unsent.delete(form);
  if (event.defaultPrevented) return;
  if (form.getAttribute("method") === "post") sentAt.set(sender, performance.now());
  if (button && busy) setTimeout(() => showBusy(button, busy)); // disabled at once, it would not be sent
});
