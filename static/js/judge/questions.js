/** One criterion's controls, on a candidate's card or under a pair. */

import { h } from "../lib/dom.js";
import { kbd } from "../lib/keys.js";
import { chosen, isAsked, NOTHING, optionsOf, spansOf } from "./rubric.js";
import { quote } from "./spans.js";

/** @import { Candidates } from "./candidates.js" */
/** @import { Marker } from "./marker.js" */
/** @import { Answers, Criterion, Option } from "./rubric.js" */

/** @param {Criterion} criterion */
function asideOf({ kind, ties, options = [] }) {
  if (kind === "multiple") return "all that apply";
  if (kind === "ranking") return ties ? "1 is best, and equals share a rank" : "1 is best";
  const ends = kind === "scale" ? [options[0], options.at(-1)] : [];
  return ends.flatMap((end) => (end?.guidance ? `${end.label} = ${end.guidance}` : [])).join(", ");
}

/** @param {Criterion} criterion @param {Option} option @param {Answers[]} all @param {number} index */
function isPressed({ name, kind }, { label, ranks }, all, index) {
  if (ranks) return ranks.every((rank, place) => all[place][name] === rank);
  if (kind === "spans") return name in all[index] && !chosen(all[index][name]).length;
  return chosen(all[index][name]).includes(label);
}

/** @param {Candidates} column @param {Criterion} criterion @param {number} index */
function options(column, criterion, index) {
  const { answers } = column;
  const keys = column.keys.get(criterion.name) ?? [];
  const buttons = optionsOf(criterion, answers.length).map((option, number) => {
    const words = h("span", {}, option.label);
    const button = h(
      "button",
      {
        type: "button",
        class: option === NOTHING && "nothing",
        onclick: () => column.choose(criterion, option),
        onpointerenter: () => column.explain(option),
        onpointerleave: () => column.explain(),
        onfocus: () => column.explain(option),
      },
      keys[number] !== undefined && keys[number] !== option.label && kbd(keys[number]),
      words,
    );
    column.onPaint(() => {
      // A span's label is an action, and has no state.
      const hasState = criterion.kind !== "spans" || option === NOTHING;
      if (hasState) button.ariaPressed = String(isPressed(criterion, option, answers, index));
      if (option === NOTHING) words.textContent = spansOf([criterion], answers[index]).length ? "Done" : option.label;
      button.disabled = column.isFrozen;
    });
    return button;
  });
  return h("div", { class: "options" }, buttons);
}

/** @param {Candidates} column @param {Criterion} criterion @param {Answers} answers */
function textBox(column, { name, label }, answers) {
  const box = h("textarea", { rows: 1, maxlength: 5000, "aria-label": label, placeholder: "Optional" });
  box.addEventListener("input", () => {
    answers[name] = box.value;
    column.onChange(true);
  });
  box.addEventListener("keydown", ({ key }) => key === "Escape" && column.activate(column.active));
  column.onPaint(() => Object.assign(box, { value: answers[name] ?? "", disabled: column.isFrozen }));
  return box;
}

/** How to choose words, or else which are chosen. @param {Candidates} column @param {Marker} marker */
function prompt(column, marker) {
  const line = h("p", { class: "marking-prompt", role: "status" });
  const how = matchMedia("(pointer: coarse)").matches
    ? ["Tap the first word and the last, and then a label."]
    : ["Choose words by dragging, or with ", kbd("ArrowRight"), " and ", kbd("Shift+ArrowRight")];
  let shown = "?";
  column.onPaint(() => {
    const words = marker.choice ? quote(marker.text, marker.choice) : "";
    if (words !== shown) line.replaceChildren(...(words ? ["Give a label to “", h("bdi", {}, words), "”"] : how));
    shown = words;
    line.hidden = column.isFrozen;
    line.classList.toggle("wanting", column.lacksWords);
  });
  return line;
}

/** @param {Candidates} column @param {Criterion} criterion @param {Answers} answers @param {Marker} marker */
function spanList(column, criterion, answers, marker) {
  const list = h("ul", { class: "spans" });
  let shown = "";
  column.onPaint(() => {
    // They are numbered through all the criteria, as they are in the text.
    const all = spansOf(column.criteria, answers);
    const key = JSON.stringify([all, column.isFrozen]);
    if (key === shown) return;
    shown = key;
    const rows = all.map((span, number) => {
      if (span.name !== criterion.name) return "";
      const words = quote(marker.text, span);
      const remove = {
        type: "button",
        class: "quiet small",
        "aria-label": `Remove ${span.label} from “${words}”`,
        disabled: column.isFrozen,
        onclick: () => column.unmark([span]),
      };
      return h("li", {}, h("b", {}, number + 1), h("bdi", {}, words), h("i", {}, span.label), h("button", remove, "×"));
    });
    list.replaceChildren(...rows.filter(Boolean));
  });
  return list;
}

/**
 * @param {Candidates} column
 * @param {Criterion} criterion
 * @param {number} index The candidate's.
 * @param {Marker | null} [marker]
 */
export function question(column, criterion, index, marker) {
  const answers = column.answers[index];
  const aside = asideOf(criterion);
  const marks = criterion.kind === "spans" && marker;
  const group = h(
    "fieldset",
    {},
    h("legend", {}, criterion.label, aside && ` (${aside})`),
    marks && prompt(column, marks),
    criterion.kind === "text" ? textBox(column, criterion, answers) : options(column, criterion, index),
    marks && spanList(column, criterion, answers, marks),
  );
  column.onPaint(() => {
    group.hidden = !isAsked(criterion, answers);
    group.classList.toggle("wanting", column.isPointedOut(criterion, answers));
  });
  return group;
}
