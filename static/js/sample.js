/** The form that samples a study's scenarios. Its choices follow the corpus that is chosen. */

import { find, pageData } from "./lib/dom.js";

/**
 * @typedef {object} Supply As `evaluation.studies.supply` has it.
 * @property {string} key
 * @property {{architect: string}} roles
 * @property {Record<string, number>} counts
 * @property {Record<string, string>} before
 * @property {boolean} has_world
 */

/** @type {Supply[]} */
const supplies = pageData("supplies");
const select = (/** @type {string} */ name) => /** @type {HTMLSelectElement} */ (find(`[name=${name}]`));
const corpus = /** @type {HTMLSelectElement | null} */ (document.querySelector("[name=corpus]"));
const withTarget = /** @type {HTMLInputElement | null} */ (document.querySelector("[name=with_target]"));
const count = /** @type {HTMLInputElement} */ (find("[name=count]"));
const [split, before] = [select("split"), select("before")];
const labels = new Map([...split.options, ...before.options].map((option) => [option, option.text]));
const USUAL_COUNT = 100;

const chosen = () => supplies.filter(({ key }) => !corpus?.value || key === corpus.value);
const available = (/** @type {string} */ name) => chosen().reduce((sum, { counts }) => sum + (counts[name] ?? 0), 0);

function show() {
  const own = chosen().length === 1 && split.value !== "demo" ? chosen()[0] : undefined;
  for (const option of split.options) {
    const number = available(option.value).toLocaleString("en");
    if (option.value !== "demo") option.text = `${labels.get(option)} (${number})`;
  }
  for (const option of [...before.options].slice(1)) {
    option.text = own?.before[option.value] ?? labels.get(option) ?? "";
    option.hidden = own !== undefined && !(option.value in own.before);
    if (option.hidden && option.selected) before.value = "";
  }
  find("#role").textContent = own?.roles.architect ?? "Architect";
  if (!withTarget) return;
  withTarget.disabled = own?.has_world === false;
  withTarget.closest(".field")?.toggleAttribute("hidden", withTarget.disabled);
}

/** A number that the person has typed stays. */
let isTyped = false;

function suggestCount() {
  const most = available(split.value);
  if (most && !isTyped) count.value = String(Math.min(most, USUAL_COUNT));
}

count.addEventListener("input", () => {
  isTyped = true;
});
corpus?.addEventListener("change", () => {
  split.value = ["test", "val"].find(available) ?? "all";
  suggestCount();
  show();
});
split.addEventListener("change", () => {
  if (available(split.value) < count.valueAsNumber) suggestCount();
  show();
});
addEventListener("pageshow", show); // a browser may have restored the fields
show();
