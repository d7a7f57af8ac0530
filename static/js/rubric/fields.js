/** The fields of one criterion in the rubric's form. Each has the key under which the server files its problem. */

import { h } from "../lib/dom.js";
import { fitToKind, hasOptions, isChoice, KINDS, labelOf, newOption, optionsIn, ownerOf } from "./rows.js";

/** @import { Editor } from "./editor.js" */
/** @import { OptionRow, Row } from "./rows.js" */

const OUTSIDE = "An option outside the order, such as N/A, counts as missing in figures that use the order.";

/** @param {Editor} editor @param {Row} row */
const isOrdered = (editor, { kind, ordered }) =>
  editor.asksOfCandidates && (kind === "scale" || (kind === "single" && ordered));

/** @param {string} key */
const problem = (key) => h("p", { class: "errorlist", "data-problem": key, hidden: true });

/** @param {string} label @param {HTMLElement} input */
const field = (label, input) =>
  h("div", { class: "field" }, h("label", {}, h("span", {}, label), input), problem(input.dataset.key ?? ""));

/** @param {Row | OptionRow} row @param {"label" | "guidance" | "example"} part @param {Record<string, unknown>} [more] */
function textBox(row, part, more) {
  const attributes = { "data-key": `${row.id} ${part}`, dir: "auto", ...more };
  const box = part === "label" ? h("input", attributes) : h("textarea", { rows: 1, ...attributes });
  box.value = /** @type {OptionRow} */ (row)[part];
  box.addEventListener("input", () => Object.assign(row, { [part]: box.value }));
  return box;
}

/** @param {any} row @param {string} part @param {Record<string, unknown>} [more] */
function tickBox(row, part, more) {
  const box = h("input", { type: "checkbox", checked: row[part], "data-key": `${row.id} ${part}`, ...more });
  box.addEventListener("input", () => Object.assign(row, { [part]: box.checked }));
  return box;
}

/**
 * @template {Row | OptionRow} T
 * @param {Editor} editor @param {T[]} list @param {T} item @param {string} name
 */
function handles(editor, list, item, name) {
  const at = list.indexOf(item);
  /** @type {(sign: string, title: string, can: boolean, act: () => void) => HTMLElement} */
  const button = (sign, title, can, act) => {
    const key = `${item.id} ${sign}`;
    const attributes = { type: "button", class: "small quiet", title, "aria-label": title, "data-key": key };
    return h("button", { ...attributes, disabled: !can, onclick: act }, sign);
  };
  const move = (/** @type {number} */ by) => editor.change(() => list.splice(at + by, 0, ...list.splice(at, 1)));
  return h(
    "span",
    { class: "handles" },
    button("↑", `Move ${name} up`, at > 0, () => move(-1)),
    button("↓", `Move ${name} down`, at < list.length - 1, () => move(1)),
    button("✕", `Remove ${name}`, true, () => editor.remove(list, item)),
  );
}

/** @param {Editor} editor @param {Row} row @param {OptionRow} option @param {string} noun */
function optionLine(editor, row, option, noun) {
  const name = `${noun} ${row.options.indexOf(option) + 1}`;
  const label =
    row.kind === "scale"
      ? h("b", { class: "point" }, labelOf(row, option))
      : textBox(option, "label", { "aria-label": `Label of ${name}`, placeholder: "Label" });
  const outside = tickBox(option, "outside_order", { "aria-label": `Outside the order: ${name}` });
  label.addEventListener("input", () => {
    if (option.label.trim().toUpperCase() === "N/A") option.outside_order = outside.checked = true;
  });
  return h(
    "li",
    {},
    label,
    textBox(option, "guidance", { "aria-label": `Guidance for ${name}`, placeholder: "Guidance" }),
    textBox(option, "example", { "aria-label": `Example of ${name}`, placeholder: "Example" }),
    isOrdered(editor, row) && h("label", { class: "check note" }, outside, "Outside"),
    handles(editor, row.options, option, name),
    problem(`${option.id} label`),
  );
}

/** @param {Editor} editor @param {Row} row */
function optionList(editor, row) {
  const noun = row.kind === "scale" ? "point" : row.kind === "spans" ? "label" : "option";
  const add = () => {
    const option = newOption();
    editor.change(() => row.options.push(option), `${option.id} ${row.kind === "scale" ? "guidance" : "label"}`);
  };
  const isFull = row.options.length >= editor.limits.options;
  const attributes = { type: "button", class: "small", "data-key": `${row.id} options`, disabled: isFull };
  return h(
    "fieldset",
    { class: "field" },
    h("legend", {}, { point: "Points", label: "Labels for marked words", option: "Options" }[noun]),
    h(
      "ol",
      { class: "option-rows" },
      row.options.map((option) => optionLine(editor, row, option, noun)),
    ),
    problem(`${row.id} options`),
    isOrdered(editor, row) && h("p", { class: "note" }, OUTSIDE),
    h("p", {}, h("button", { ...attributes, onclick: add }, `Add ${noun === "option" ? "an" : "a"} ${noun}`)),
  );
}

/** @param {Editor} editor @param {Row} row */
function conditionList(editor, row) {
  const list = h("select", { "data-key": `${row.id} when` });
  list.addEventListener("input", () => Object.assign(row, { when: list.value }));
  editor.follow(() => {
    const earlier = editor.rows.slice(0, editor.rows.indexOf(row));
    const choices = earlier.filter(isChoice).flatMap((each) => {
      const named = (/** @type {OptionRow} */ option) => `If ${each.label} is ${labelOf(each, option)}`;
      return optionsIn(each).map((option) => h("option", { value: option.id }, named(option)));
    });
    if (row.when && !ownerOf(earlier, row.when)) {
      const later = ownerOf(editor.rows, row.when);
      const words = later ? `If ${later.row.label} is ${later.label} (asked later)` : "If an option that is gone";
      choices.push(h("option", { value: row.when }, words));
    }
    list.replaceChildren(h("option", { value: "" }, "Always"), ...choices);
    list.value = row.when;
  });
  return field("Ask it", list);
}

/** @param {Editor} editor @param {Row} row */
function controlList(editor, row) {
  const boxes = row.options.map((option) => {
    const words = h("span");
    const box = h("label", { class: "check" }, tickBox(option, "control"), words);
    editor.follow(() => {
      words.textContent = labelOf(row, option);
      box.hidden = !words.textContent;
    });
    return box;
  });
  const note = "A control is a plainly false candidate. Tick none if this criterion does not test it.";
  return h(
    "fieldset",
    { class: "field" },
    h("legend", {}, "Right answers for a control"),
    h("div", { class: "row ticks" }, boxes),
    h("p", { class: "note" }, note),
  );
}

/** What only some kinds have. @param {Editor} editor @param {Row} row */
function setting(editor, row) {
  const tick = (/** @type {string} */ part, /** @type {string} */ words) =>
    h("label", { class: "check" }, tickBox(row, part, { onchange: () => editor.change() }), words);
  if (row.kind === "ranking") return tick("ties", "Allow ties (“about equal”)");
  if (row.kind === "single" && editor.asksOfCandidates) return tick("ordered", "Options are in order");
  if (row.kind !== "scale") return null;
  const start = h("input", { type: "number", value: row.start, "data-key": `${row.id} start` });
  start.addEventListener("input", () => {
    row.start = Number.isSafeInteger(start.valueAsNumber) ? start.valueAsNumber : null;
    const points = start.closest("details")?.querySelectorAll(".point") ?? [];
    for (const [n, point] of points.entries()) point.textContent = labelOf(row, row.options[n]);
  });
  return field("First point", start);
}

/** @param {Editor} editor @param {Row} row */
export function criterionCard(editor, row) {
  const kind = h(
    "select",
    { "data-key": `${row.id} kind` },
    editor.kinds.map((each) => h("option", { value: each, selected: each === row.kind }, KINDS[each])),
  );
  kind.addEventListener("change", () => editor.change(() => fitToKind(Object.assign(row, { kind: kind.value }))));
  const title = h("strong");
  const gist = h("span", { class: "note" });
  editor.follow(() => {
    title.textContent = row.label.trim() || `A new ${editor.noun}`;
    const labels = optionsIn(row).map((option) => labelOf(row, option));
    gist.textContent = [KINDS[row.kind], labels.join(" · ")].filter(Boolean).join(": ");
  });
  const name = `${editor.noun} ${editor.rows.indexOf(row) + 1}`;
  const fields = h(
    "div",
    { class: "stack" },
    h(
      "div",
      { class: "row fields" },
      field(editor.asksOfCandidates ? "Criterion" : "Question", textBox(row, "label")),
      field("Kind", kind),
      setting(editor, row),
    ),
    field("Guidance", textBox(row, "guidance")),
    hasOptions(row) && optionList(editor, row),
    row.kind !== "ranking" && (row.when || row !== editor.rows[0]) && conditionList(editor, row),
    isChoice(row) && editor.asksOfCandidates && controlList(editor, row),
  );
  const details = h("details", { open: editor.opened.has(row.id), "data-row": row.id });
  details.append(h("summary", { "data-key": `${row.id} summary` }, title, " ", gist), fields);
  return h(
    "div",
    { class: "card criterion", role: "group", "aria-label": name },
    details,
    handles(editor, editor.rows, row, name),
  );
}
