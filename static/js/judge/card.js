/** A candidate's card: what it says or does, and the questions that are asked of it alone. */

import { h } from "../lib/dom.js";
import { Marker } from "./marker.js";
import { question } from "./questions.js";
import { isAsked, spansOf, summarise, wanting } from "./rubric.js";

/** @import { Candidates } from "./candidates.js" */
/** @import { Criterion } from "./rubric.js" */
/** @typedef {{text: string, summary?: string}} Shown Its words, and for a Builder's act what it does. */

/** @param {Shown} shown */
export const inOneLine = ({ text, summary }) => [summary, text].filter(Boolean).join(" ");

export class Card {
  /** Null unless it has words to mark. @type {Marker | null} */
  marker = null;
  #feedback = h("p", { class: "candidate-feedback" });

  /** @param {Candidates} column @param {Shown} shown @param {number} index @param {Criterion[]} criteria Its own. */
  constructor(column, shown, index, criteria) {
    const { text, summary } = shown;
    const answers = column.answers[index];
    const name = column.isPair ? "AB"[index] : String(index + 1);
    this.criteria = criteria.filter(({ kind }) => kind !== "spans" || text.trim());
    const marked = this.criteria.filter(({ kind }) => kind === "spans");
    if (marked.length) this.marker = new Marker(text, () => column.noteChoice(index));

    const mark = h("span", { class: "candidate-mark", "aria-hidden": "true" });
    const words = this.marker?.element ?? h("span", { dir: "auto" }, text);
    const effect = summary && h("span", { class: "candidate-effect" }, summary);
    const head = h(
      // A button would take the drag that chooses words.
      this.marker ? "div" : "button",
      { class: "candidate-text", type: !this.marker && "button", onclick: () => column.activate(index) },
      mark,
      effect ? h("span", { class: "candidate-act" }, effect, text && words) : words,
    );
    const given = h("p", { class: "candidate-summary" });
    const questions = this.criteria.map((criterion) => question(column, criterion, index, this.marker));
    this.element = h(
      "div",
      { class: "candidate", role: "group", tabindex: -1, "aria-label": `Candidate ${name}: ${inOneLine(shown)}` },
      head,
      given,
      questions.length > 0 && h("div", { class: "questions" }, questions),
      this.#feedback,
    );
    column.onPaint(() => {
      const complete = !wanting(this.criteria, answers).length;
      this.element.classList.toggle("active", index === column.active);
      this.element.classList.toggle("complete", complete && !column.isPair);
      mark.textContent = complete && !column.isPair ? "✓" : name;
      given.textContent = this.criteria.flatMap((criterion) => summarise(criterion, answers)).join(" · ");
      if (!this.marker) return;
      this.marker.isOn = !column.isFrozen && marked.some((criterion) => isAsked(criterion, answers));
      if (!this.marker.isOn || index !== column.active) this.marker.clear();
      this.marker.paint(spansOf(marked, answers));
    });
  }

  /** @param {(Node | string)[]} feedback */
  reveal(feedback) {
    this.#feedback.replaceChildren(...feedback);
  }
}
