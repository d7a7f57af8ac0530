/** The Unit tab while the keys give labels: the unit's answers, how they came to be, and each option's guidance. */

import { h } from "../lib/dom.js";
import { kbd } from "../lib/keys.js";
import { count } from "../lib/words.js";
import { acceptAllLabels, confidentLabels, wordsIn } from "./label-edits.js";
import { keysOf, progressOf } from "./label-flow.js";
import { labelProvenance, tag } from "./tags.js";
import { entry, put } from "./widgets.js";

/** @import { Criterion } from "../judge/rubric.js" */
/** @import { Labeller } from "./labeller.js" */
/** @import { Store } from "./store.js" */

/** The tools for pointing go here, once the 3D view has loaded. */
export const pointingTools = h("div", { class: "pointing", hidden: true });

/** @param {Criterion} question */
function guide(question) {
  const keys = keysOf(question);
  const options = (question.options ?? []).flatMap(({ label, guidance, example }, index) =>
    guidance || example
      ? h(
          "p",
          { class: "note", dir: "auto" },
          kbd(keys[index]),
          " ",
          h("b", {}, label),
          ` ${guidance ?? ""} `,
          example && h("i", {}, `“${example}”`),
        )
      : [],
  );
  const heading = h("h2", { dir: "auto" }, question.label);
  const guidance = question.guidance && h("p", { class: "note", dir: "auto" }, question.guidance);
  return h("section", { class: "label-guide", hidden: !guidance && !options.length }, heading, guidance, options);
}

export class LabelTab {
  /** @type {Map<string, HTMLElement>} */
  #guides = new Map();
  #least = h("input", { type: "number", min: 0, max: 100, value: 90, "aria-label": "Least confidence, in percent" });
  #bulk = h("button", { class: "small", onclick: () => this.acceptAll() }, "Accept", kbd("Shift+a"));
  #bulkRow = h("div", { class: "row tight" }, this.#bulk, "at", this.#least, "% or more");

  /** @param {Store} store @param {Labeller} labeller */
  constructor(store, labeller) {
    this.store = store;
    this.labeller = labeller;
    this.#least.addEventListener("input", () => store.set({}));
    this.#least.addEventListener("keydown", ({ key }) => key === "Enter" && setTimeout(() => this.#least.blur()));
  }

  /** NaN, which no confidence reaches, while the field holds no percentage. */
  get #threshold() {
    return this.#least.validity.valid ? this.#least.valueAsNumber / 100 : Number.NaN;
  }

  acceptAll() {
    const { store } = this;
    if (!confidentLabels(store.outline, this.#threshold).length)
      return void store.refuse("No suggested label reaches the confidence that the Unit tab names.");
    if (!store.run(() => acceptAllLabels(store.outline, this.#threshold))) return;
    const [first] = progressOf(store.outline).left;
    if (first) store.select(first);
  }

  /** @param {Criterion} question */
  #guide(question) {
    const element = this.#guides.get(question.name) ?? guide(question);
    this.#guides.set(question.name, element);
    return element;
  }

  render() {
    const { store } = this;
    const { outline, selected, readOnly, scheme } = store;
    const question = this.labeller.question ?? scheme.asked[0];
    const confident = confidentLabels(outline, this.#threshold).length;
    put(this.#bulk, `Accept ${count(confident, "label")}`);
    this.#bulk.disabled = !confident;
    const answers = outline
      .labelsOf(selected)
      .map((label) =>
        entry(
          () => store.selectLabel(label),
          label === store.label,
          tag(outline, label),
          label.words && h("bdi", { class: "quote" }, wordsIn(outline, label)),
          h("span", { class: "note quote push", title: labelProvenance(label) }, labelProvenance(label)),
        ),
      );
    return [
      pointingTools,
      answers.length > 0 && h("div", {}, answers),
      !readOnly && confidentLabels(outline, 0).some(({ model }) => model) && this.#bulkRow,
      question && this.#guide(question),
    ];
  }
}
