/** The form that samples a study's scenarios. Its choices follow the corpus and the kind of turn. */

import { find, pageData } from "./lib/dom.js";

/**
 * @typedef {object} Supply As `evaluation.studies.supply` has it.
 * @property {string} key
 * @property {string} name
 * @property {{architect: string, builder: string}} roles
 * @property {Record<string, Record<string, number>>} counts By the kind of turn, and then by split.
 * @property {Record<string, string>} reasons Why it has no turns of a kind.
 * @property {Record<string, string>} before
 * @property {boolean} has_world
 */

/** @type {Supply[]} */
const supplies = pageData("supplies");
const select = (/** @type {string} */ name) => /** @type {HTMLSelectElement} */ (find(`[name=${name}]`));
const corpus = /** @type {HTMLSelectElement | null} */ (document.querySelector("[name=corpus]"));
const withTarget = /** @type {HTMLInputElement | null} */ (document.querySelector("[name=with_target]"));
const count = /** @type {HTMLInputElement} */ (find("[name=count]"));
const [kind, split, before] = [select("kind"), select("split"), select("before")];
const labels = new Map([...kind.options, ...split.options, ...before.options].map((option) => [option, option.text]));
const USUAL_COUNT = 100;

const chosen = () => supplies.filter(({ key }) => !corpus?.value || key === corpus.value);
const available = (/** @type {string} */ name) =>
  chosen().reduce((sum, { counts }) => sum + (counts[kind.value]?.[name] ?? 0), 0);

/** @param {Supply | undefined} own */
function showKinds(own) {
  const isChat = own?.has_world === false;
  for (const option of kind.options) {
    const [usual, name] =
      option.value === "architect" ? ["Architect", own?.roles.architect] : ["Builder", own?.roles.builder];
    option.text = (labels.get(option) ?? "").replace(usual, () => name ?? usual);
    option.hidden = isChat && ["moves", "either"].includes(option.value);
    if (option.hidden && option.selected) kind.value = "message";
  }
  const role = kind.value === "architect" ? "architect" : "builder";
  for (const part of document.querySelectorAll("[data-role]")) {
    part.toggleAttribute("hidden", part.getAttribute("data-role") !== role);
  }
  document.querySelector("#builder-view")?.toggleAttribute("hidden", role !== "builder" || isChat);
  const reason = role === "builder" && own?.reasons[kind.value];
  find("#no-turns").textContent = reason ? `${own.name} has no such turns. ${reason}` : "";
  find("#no-turns").toggleAttribute("hidden", !reason);
}

function show() {
  const own = chosen().length === 1 && split.value !== "demo" ? chosen()[0] : undefined;
  showKinds(own);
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
  showKinds(chosen().length === 1 ? chosen()[0] : undefined); // which may change the kind
  split.value = ["test", "val"].find(available) ?? "all";
  suggestCount();
  show();
});
for (const choice of [kind, split]) {
  choice.addEventListener("change", () => {
    if (available(split.value) < count.valueAsNumber) suggestCount();
    show();
  });
}
addEventListener("pageshow", show); // a browser may have restored the fields
show();
