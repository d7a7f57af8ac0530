/** How labels are shown wherever they appear. They are called tags here, as the chips are links'. */

import { markedText } from "../judge/marked-text.js";
import { h } from "../lib/dom.js";
import { count } from "../lib/words.js";
import { percent, provenance } from "./chips.js";
import { isUnsettled } from "./graph.js";
import { spellValue } from "./label-edits.js";
import { answersTo, isNeeded } from "./scheme.js";

/** @import { Label } from "./graph.js" */
/** @import { Outline } from "./outline.js" */

/** @param {Label} label Only a split or a merge suggests a label without a model. */
export const labelProvenance = (label) =>
  label.origin === "suggested" && !label.model ? "carried over by a split or a merge" : provenance(label);

/** @param {Outline} outline @param {string | null} id Its spans, as the judging screen has them. */
export const spansIn = (outline, id) =>
  outline.labelsOf(id).flatMap(({ words, value }) => (words ? { start: words[0], end: words[1], label: value } : []));

/** @param {Outline} outline @param {string} id A unit's text, with its spans underlined and numbered. */
export function spokenText(outline, id) {
  const spans = spansIn(outline, id);
  return spans.length ? markedText(outline.text(id), spans) : outline.text(id);
}

/** @param {Outline} outline @param {Label} label */
export function tag(outline, label) {
  const { scheme } = outline;
  const { criterion, origin, confidence, drawn_by = [], blocks = [] } = label;
  const isLocked = scheme.locksCriterion(criterion);
  const spans = outline.labelsOf(label.unit).filter(({ words }) => words);
  const title = [`${scheme.criterion(criterion).label}: ${label.value}`, labelProvenance(label), isLocked && "locked"];
  return h(
    "span",
    {
      class: ["tag", isUnsettled(label) && "unsettled", isLocked && "locked"].filter(Boolean).join(" "),
      "data-criterion": criterion,
      "data-value": label.value,
      "data-origin": origin,
      title: title.filter(Boolean).join(", "),
    },
    spans.includes(label) && h("b", {}, spans.indexOf(label) + 1),
    h("bdi", { class: "chip-label" }, spellValue(outline, label)),
    blocks.length > 0 && h("small", {}, count(blocks.length, "block")),
    (origin === "suggested" || label.unreviewed) &&
      h("small", {}, typeof confidence === "number" ? percent(confidence) : "?"),
    origin === "disputed" && drawn_by.length > 0 && h("small", { class: "chip-people" }, drawn_by.join(", ")),
  );
}

/** @param {Outline} outline @param {string} id The questions that a unit must answer, and has not. */
export const unanswered = (outline, id) =>
  outline.questions(id).filter((each) => isNeeded(each) && !answersTo(outline.labelsOf(id), each).length);

/** @param {Outline} outline @param {string} id Its labels, and a blank for what is missing. */
export function tagsOf(outline, id) {
  const missing = unanswered(outline, id).map(({ label }) => label);
  const blank = missing.length > 0 && h("span", { class: "flag blank", title: missing.join(", ") }, "to label");
  return [...outline.labelsOf(id).map((label) => tag(outline, label)), blank];
}
