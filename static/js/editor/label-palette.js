/** The bar under the rows while the keys give labels: the questions, the options with their keys, and what is left. */

import { quote } from "../judge/spans.js";
import { isolate } from "../lib/direction.js";
import { find, h } from "../lib/dom.js";
import { kbd } from "../lib/keys.js";
import { count } from "../lib/words.js";
import { isUnsettled } from "./graph.js";
import { isAcceptable } from "./label-edits.js";
import { keysOf, progressOf } from "./label-flow.js";
import { answersTo, isNeeded, isPending } from "./scheme.js";
import { keyButton, put } from "./widgets.js";

/** @import { Criterion } from "../judge/rubric.js" */
/** @import { Labeller } from "./labeller.js" */
/** @import { Panel } from "./panel.js" */
/** @import { Store } from "./store.js" */

const LONGEST_TEXT = 5000;

/** The second click of a double click would fall on the next unit. @param {() => void} run */
const singleClick = (run) => (/** @type {MouseEvent} */ event) => event.detail > 1 || run();

/** @param {Store} store @param {Criterion | undefined} question What to do now. */
function advice(store, question) {
  const { outline, selected, words, label, scheme } = store;
  if (!scheme.asked.length) return scheme.whyLocked("The labels");
  if (!selected) return "Click a unit, or press Enter to begin.";
  if (!question) return "Nothing is asked about this unit. Enter goes to the next one to label.";
  if (scheme.locksCriterion(question.name)) return scheme.whyLocked("These answers");
  if (words) return `Choose a label for “${isolate(quote(outline.text(selected), words))}”.`;
  if (scheme.points(label) && document.getElementById("viewer"))
    return "Click its blocks in the 3D view, or press Shift+P. Enter goes on.";
  if (label?.words) return "A label's key changes this span. Enter goes on.";
  if (question.kind === "spans") return "Drag over words or use ← and →, then choose a label. Enter goes on.";
  if (question.kind === "text") return "Enter starts writing. In the box, it saves and goes on.";
  if (question.kind === "multiple") return "Choose all that apply. Enter goes on.";
  const isSuggested = answersTo(outline.labelsOf(selected), question).some(({ origin }) => origin === "suggested");
  return isSuggested ? "Enter accepts the suggestion. An option's key changes it." : "One key answers, and goes on.";
}

/** @param {Store} store */
function progress({ outline, scheme }) {
  const { asked, left } = progressOf(outline);
  if (!scheme.asked.length) return "";
  if (left.length) return `${left.length} of ${count(asked.length, "unit")} left`;
  if (scheme.asked.some(isNeeded)) return `${asked.length > 1 ? "All " : ""}${count(asked.length, "unit")} labelled`;
  const labels = asked.flatMap((id) => outline.labelsOf(id)).filter((each) => !scheme.locksCriterion(each.criterion));
  return `${count(labels.length, "label")} in ${count(asked.length, "unit")}`;
}

export class LabelPalette {
  #root = find("#labelling");
  #progress = h("span", { class: "label-progress push", id: "label-progress" });
  #box = h("textarea", { rows: 1, maxlength: LONGEST_TEXT, dir: "auto", placeholder: "Your answer, if you have one" });
  /** What the box holds the answer to. @type {{unit: string, question: Criterion, value: string} | null} */
  #writing = null;
  #commands;
  #questions;

  /** @param {Store} store @param {Labeller} labeller @param {Panel} panel */
  constructor(store, labeller, panel) {
    this.store = store;
    this.labeller = labeller;
    this.panel = panel;
    this.#commands = {
      confirm: keyButton(
        "Accept",
        "Enter",
        singleClick(() => labeller.confirm()),
      ),
      clear: keyButton(
        "Delete",
        "Backspace",
        singleClick(() => labeller.clear()),
      ),
      next: keyButton("Next unit", "Shift+n", () => labeller.next()),
    };
    find("#label-commands").append(...Object.values(this.#commands));
    this.#questions = store.scheme.asked.map((question) => ({
      question,
      tab: h("button", { class: "question", onclick: () => labeller.ask(question) }, h("bdi", {}, question.label)),
      options: this.#options(question),
    }));
    const tabs = this.#questions.map(({ tab }) => tab);
    this.#root.append(
      h("div", { class: "questions" }, tabs, tabs.length > 1 && [kbd("["), kbd("]")], this.#progress),
      // They lie over one another, so that the rows keep still as the question changes.
      h("div", { class: "answers" }, ...this.#questions.map(({ options }) => options), this.#box),
    );
    this.#bindBox();
    panel.advice = () => (store.mode === "labels" ? advice(store, labeller.question) : null);
    store.subscribe(() => this.#render());
  }

  /** @param {Criterion} question */
  #options(question) {
    const keys = keysOf(question);
    const buttons = (question.options ?? []).map(({ label, guidance }, index) => {
      const choose = () => this.labeller.choose(label);
      const onclick = question.kind === "multiple" ? choose : singleClick(choose);
      return h("button", { class: "option", title: guidance, onclick }, kbd(keys[index]), h("bdi", {}, label));
    });
    return h("div", { class: "options", role: "group", "aria-label": question.label }, buttons);
  }

  #bindBox() {
    const box = this.#box;
    this.labeller.write = () => {
      this.#render();
      box.focus();
    };
    box.addEventListener("blur", () => this.#save(false));
    document.addEventListener("visibilitychange", () => this.#save(false));
    box.addEventListener("keydown", (event) => {
      if (event.isComposing || !(event.key === "Escape" || (event.key === "Enter" && !event.shiftKey))) return;
      event.preventDefault();
      const writing = this.#writing;
      this.#save(event.key === "Enter");
      // The next question may be free text too.
      if (event.key === "Escape" || this.#writing?.question === writing?.question) box.blur();
    });
  }

  /** @param {boolean} movesOn */
  #save(movesOn) {
    const writing = this.#writing;
    const value = this.#box.value.trim();
    if (!writing || (!movesOn && value === writing.value.trim())) return;
    this.#writing = { ...writing, value };
    this.labeller.answer(writing.unit, writing.question, value, movesOn);
  }

  /** @param {Criterion | undefined} question */
  #fillBox(question) {
    const { outline, selected, readOnly } = this.store;
    const box = this.#box;
    const old = this.#writing;
    const isOn = selected && question?.kind === "text";
    const value = (isOn && answersTo(outline.labelsOf(selected), question)[0]?.value) || "";
    const isSame = isOn && old?.unit === selected && old.question === question;
    if (isSame && document.activeElement === box) return;
    this.#writing = isOn ? { unit: selected, question, value } : null;
    Object.assign(box, { hidden: !isOn, value, readOnly: Boolean(readOnly), ariaLabel: question?.label });
  }

  #render() {
    const { store, labeller } = this;
    if (store.mode !== "labels") return;
    const { outline, selected, readOnly, label, words } = store;
    const { question, subject } = labeller;
    const [open, labels] = [outline.questions(selected), outline.labelsOf(selected)];
    const shown = this.#questions.find((each) => each.question === question) ?? this.#questions[0];
    const given = question?.kind === "spans" && (words || !label?.words) ? [] : subject;
    for (const each of this.#questions) {
      const isOpen = open.includes(each.question);
      each.tab.disabled = !isOpen;
      each.tab.ariaCurrent = each.question === question ? "true" : null;
      each.tab.classList.toggle("answered", isOpen && isNeeded(each.question) && !isPending(each.question, labels));
      each.options.classList.toggle(
        "away",
        each !== shown || (question?.kind === "text" && each.question !== question),
      );
    }
    for (const [index, button] of [...(shown?.options.children ?? [])].entries()) {
      const held = given.find(({ value }) => value === shown.question.options?.[index].label);
      button.toggleAttribute("disabled", Boolean(readOnly) || shown.question !== question);
      button.ariaPressed = String(Boolean(held && !isUnsettled(held)));
      button.classList.toggle("suggested", Boolean(held && isUnsettled(held)));
    }
    this.#fillBox(question);
    put(this.#progress, progress(store));
    this.#progress.classList.toggle("done", !progressOf(outline).left.length && store.scheme.asked.some(isNeeded));
    const { confirm, clear } = this.#commands;
    put(confirm, subject.some(isAcceptable) && !readOnly ? "Accept" : "Go on");
    clear.disabled = Boolean(readOnly) || !subject.length;
    this.#root.classList.toggle("keyless", Boolean(store.cursor) || this.panel.takesDigits);
  }
}
