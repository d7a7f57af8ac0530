/** What can be done to the labels of the selected unit. Keys and buttons both come here. */

import { overlap } from "../judge/spans.js";
import { isolate } from "../lib/direction.js";
import { acceptLabels, answer, deleteLabels, isAcceptable, markWords, relabelSpan } from "./label-edits.js";
import { currentQuestion, keysOf, nextUnit, progressOf, stopsAt } from "./label-flow.js";
import { answersTo, isNeeded, isPending } from "./scheme.js";

/** @import { Criterion } from "../judge/rubric.js" */
/** @import { Edit } from "./graph.js" */
/** @import { Store } from "./store.js" */

export class Labeller {
  /** Puts the focus in the box for free text. */
  write = () => {};

  /** @param {Store} store */
  constructor(store) {
    this.store = store;
  }

  get question() {
    return currentQuestion(this.store);
  }

  /** What accepting and clearing act on: the selected span, the spans on the chosen words, or the whole answer. */
  get subject() {
    const { outline, selected, label, words } = this.store;
    const { question } = this;
    const answers = question ? answersTo(outline.labelsOf(selected), question) : [];
    if (words)
      return answers.filter((span) => span.words && overlap(words, { start: span.words[0], end: span.words[1] }));
    return label?.words ? [label] : answers;
  }

  /** The question at hand. Without one, the page says why. */
  #asked() {
    const { store, question } = this;
    if (question) return question;
    if (!store.scheme.asked.length) return void store.refuse(store.scheme.whyLocked("The labels"));
    const why = store.selected
      ? `Nothing is asked about ${store.outline.name(store.selected)}.`
      : "Select a unit first.";
    store.refuse(store.readOnly ?? `${why} Shift+N goes to the next unit to label.`);
  }

  /** An edit that would change nothing counts as made. @param {() => Edit} makeEdit */
  #run(makeEdit) {
    this.store.set({ notice: null });
    return this.store.run(makeEdit) || !this.store.notice?.refused;
  }

  /** @param {string} key */
  press(key) {
    const question = this.#asked();
    if (!question) return;
    const option = question.options?.[keysOf(question).indexOf(key)];
    const links = this.store.scheme.asksLinks ? " Shift+Q switches to links." : "";
    if (option) this.choose(option.label);
    else if (question.kind === "text") this.store.refuse(`Press Enter to write the answer.${links}`);
    else this.store.refuse(`No option of “${isolate(question.label)}” has the key ${key.toUpperCase()}.${links}`);
  }

  /** @param {string} value An option of the question at hand. */
  choose(value) {
    const { store } = this;
    const { outline, selected, words, label } = store;
    const question = this.#asked();
    if (!question || !selected) return;
    if (question.kind !== "spans") this.answer(selected, question, value, question.kind !== "multiple");
    else if (words) this.#run(() => markWords(outline, selected, question, [words.start, words.end], value));
    else if (label?.words) this.#run(() => relabelSpan(outline, label, value));
    else store.refuse("First choose the words: drag over them, or use ← and →. Enter goes on without.");
  }

  /** @param {string} unit @param {Criterion} question @param {string} value @param {boolean} movesOn */
  answer(unit, question, value, movesOn) {
    const { store } = this;
    if (!this.#run(() => answer(store.outline, unit, question, value))) return;
    if (movesOn) this.#leave(question);
    else store.set({ question: question.name });
  }

  /** Accept what is suggested, if anything is, and go on. @param {boolean} [writes] Whether it opens free text instead. */
  confirm(writes = false) {
    const { store, subject, question } = this;
    if (!question) return this.next();
    if (store.words) return void store.refuse("Give the chosen words a label, or press Esc.");
    const suggested = subject.filter(isAcceptable);
    if (suggested.length && !this.#run(() => acceptLabels(store.outline, suggested))) return;
    if (writes && question.kind === "text" && !suggested.length && !store.readOnly) return this.write();
    const answers = answersTo(store.outline.labelsOf(store.selected), question);
    const another = answers.find(({ origin }) => origin === "suggested");
    if (another && suggested.length) return store.selectLabel(another);
    if (isNeeded(question) && !answers.length && !store.readOnly)
      return void store.refuse(`“${isolate(question.label)}” needs an answer. Shift+N skips this unit.`);
    this.#leave(question);
  }

  clear() {
    const { store, subject } = this;
    const question = this.#asked();
    if (!question) return;
    const gone = question.kind === "spans" && !store.words ? subject.slice(-1) : subject;
    if (gone.length) this.#run(() => deleteLabels(store.outline, gone));
    else store.refuse("There is no label here to delete.");
  }

  /** Go to the unit's next question, or else to the next unit. @param {Criterion} question */
  #leave(question) {
    const { store } = this;
    const { outline, selected, scheme } = store;
    const stops = stopsAt(outline, selected).filter((each) => each !== question);
    const stop =
      stops.find((each) => scheme.criteria.indexOf(each) > scheme.criteria.indexOf(question)) ??
      stops.find((each) => isPending(each, outline.labelsOf(selected)));
    if (!stop) return this.next();
    store.set({ question: stop.name, label: null });
    if (stop.kind === "text" && !answersTo(outline.labelsOf(selected), stop).length) this.write();
  }

  next() {
    const { store } = this;
    const id = nextUnit(store);
    if (id) return store.select(id);
    const text = progressOf(store.outline).asked.length ? "That was the last unit." : "No unit here is asked about.";
    store.set({ notice: { text }, question: null, label: null });
  }

  /** @param {Criterion} question */
  ask({ name, kind }) {
    const { store } = this;
    store.set({ question: name, label: null, notice: null, words: kind === "spans" ? store.words : null });
  }

  /** @param {number} by 1 or -1, counted round. */
  stepQuestion(by) {
    const question = this.#asked();
    const questions = this.store.outline.questions(this.store.selected);
    const other = question && questions.at((questions.indexOf(question) + by) % questions.length);
    if (other) this.ask(other);
  }

  /** Go to the next or the previous span of the dialogue. @param {boolean} forward */
  stepSpan(forward) {
    const { store } = this;
    const { outline, selected, label } = store;
    const spans = outline.rows.flatMap(({ id }) => outline.labelsOf(id).filter(({ words }) => words));
    const at = outline.at(selected);
    const nearest = forward
      ? spans.find(({ unit }) => outline.at(unit) >= at)
      : spans.findLast(({ unit }) => outline.at(unit) <= at);
    const span = label?.words ? spans[spans.indexOf(label) + (forward ? 1 : -1)] : nearest;
    if (span) store.selectLabel(span);
  }
}
