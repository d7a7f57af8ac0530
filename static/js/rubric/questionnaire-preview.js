/** A questionnaire's preview, which has the markup of `studies/questions.html`. */

import { h } from "../lib/dom.js";
import { followConditions } from "./conditions.js";

/** @import { Criterion, Option } from "../judge/rubric.js" */

/** @param {Criterion} question @param {Option} option */
function choice({ name, kind }, { label, guidance, example }) {
  const input = h("input", { type: kind === "multiple" ? "checkbox" : "radio", name: `q-${name}`, value: label });
  const words = [label, guidance && `: ${guidance}`, example && ` (for example: ${example})`];
  return h("div", {}, h("label", {}, input, words.join("")));
}

/** @param {Criterion} question */
function asked(question) {
  const { label, kind, guidance, when, options = [] } = question;
  const aside = kind === "text" ? " (optional)" : kind === "multiple" ? " (all that apply)" : "";
  return h(
    "fieldset",
    { class: "field", "data-when": when && `q-${when.criterion}`, "data-is": when?.option },
    h("legend", {}, label, aside),
    guidance && h("p", { class: "note" }, guidance),
    kind === "text" && h("textarea", { rows: 3, "aria-label": label }),
    h(
      "div",
      {},
      options.map((option) => choice(question, option)),
    ),
  );
}

/** @param {Criterion[]} questions */
export function previewQuestions(questions) {
  const none = h("p", { class: "muted" }, "There are no questions yet.");
  const card = h("div", { class: "card questionnaire" }, questions.length ? questions.map(asked) : none);
  followConditions(card);
  return card;
}
