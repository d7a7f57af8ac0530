/** With a ranking to give, every candidate's text and rank stay in view, however long the active card is. */

import { h } from "../lib/dom.js";

/** @import { Answers, Criterion } from "./rubric.js" */

export class Standings {
  #rankings;
  #list = h("ul", { tabindex: 0 });

  /** @param {HTMLElement} parent @param {Criterion[]} criteria */
  constructor(parent, criteria) {
    this.#rankings = criteria.filter(({ kind }) => kind === "ranking");
    if (!this.#rankings.length) return;
    const title = `${this.#rankings.map(({ label }) => label).join(", ")}, so far`;
    parent.append(h("section", { class: "standings", "aria-label": title }, h("h2", {}, title), this.#list));
  }

  /** @param {string[]} texts @param {Answers[]} answers @param {number} active */
  update(texts, answers, active) {
    if (!this.#rankings.length) return;
    const rows = texts.map((text, index) =>
      h(
        "li",
        { "aria-current": String(index === active) },
        this.#rankings.map(({ name, label }) => h("b", { title: label }, String(answers[index][name] ?? "–"))),
        h("span", { dir: "auto" }, text),
      ),
    );
    this.#list.replaceChildren(...rows);
  }
}
