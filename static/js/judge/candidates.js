/** The column of candidates. One is active, and the same keys answer whichever that is. */

import { h } from "../lib/dom.js";
import { Card } from "./card.js";
import { question } from "./questions.js";
import { asPair, assignKeys, choose, hasGuidance, isAsked, markSpan, NOTHING, unmarkSpan, wanting } from "./rubric.js";

/** @import { Shown } from "./card.js" */
/** @import { Answers, Criterion, NamedSpan, Option } from "./rubric.js" */

/**
 * @typedef {object} Surroundings
 * @property {boolean} [pairs] Whether two candidates are compared, in the place of being ranked.
 * @property {HTMLElement} [hint] Shows the guidance for what is pointed at, or asked next.
 * @property {HTMLElement} [tally]
 * @property {(isTyping: boolean) => void} [onChange]
 * @property {(part: HTMLElement | undefined) => void} [onMove] Called with the part that the keys now answer.
 */

export class Candidates {
  /** @type {Answers[]} */
  answers = [];
  /** @type {Shown[]} */
  shown = [];
  /** The criteria as this scenario asks them. @type {Criterion[]} */
  asked = [];
  /** By criterion. @type {Map<string, string[]>} */
  keys = new Map();
  active = 0;
  isPair = false;
  isFrozen = false;
  /** Whether a label was just given with no words chosen. */
  lacksWords = false;
  #pointedOut = false;
  /** @type {Card[]} */
  #cards = [];
  /** A pair's questions, which come after both cards. @type {{element: HTMLElement, criteria: Criterion[]}[]} */
  #shared = [];
  /** @type {(() => void)[]} Each brings one element up to date. */
  #painters = [];
  #around;

  /** @param {HTMLElement} list @param {Criterion[]} criteria @param {Surroundings} around */
  constructor(list, criteria, around) {
    this.list = list;
    this.criteria = criteria;
    this.#around = around;
    this.onChange = around.onChange ?? (() => {});
    if (around.hint) around.hint.hidden = !criteria.some(hasGuidance);
  }

  /** @param {Shown[]} shown @param {Answers[]} answers @param {boolean} frozen */
  show(shown, answers, frozen) {
    this.shown = shown;
    this.answers = answers;
    this.isFrozen = frozen;
    this.isPair = Boolean(this.#around.pairs) && shown.length === 2;
    // The server gives a lone candidate its rank.
    const criteria = this.criteria.filter(({ kind }) => kind !== "ranking" || shown.length > 1);
    this.asked = this.isPair ? criteria.map(asPair) : criteria;
    this.keys = assignKeys(this.asked, shown.length);
    this.#pointedOut = false;
    this.#painters = [() => this.#count()];
    const own = this.asked.filter(({ kind }) => kind !== "pair");
    this.#cards = shown.map((each, index) => new Card(this, each, index, own));
    const compared = this.asked.filter(({ kind }) => kind === "pair");
    const questions = compared.map((criterion) => question(this, criterion, 0));
    const element = h(
      "div",
      { class: "questions pair", role: "group", "aria-label": "A or B", tabindex: -1 },
      questions,
    );
    this.#shared = compared.length ? [{ element, criteria: compared }] : [];
    this.list.classList.toggle("only-compared", !own.length);
    this.list.replaceChildren(...this.#parts.map((part) => part.element));
    this.#goTo(Math.max(0, this.#firstIncomplete()), 0);
  }

  get isComplete() {
    return this.#firstIncomplete() < 0;
  }

  /** That of the active card. */
  get marker() {
    return this.#cards[this.active]?.marker ?? null;
  }

  /** The answers can no longer change. */
  freeze() {
    this.isFrozen = true;
    this.#paint();
  }

  /** Whether all is answered. If not, go to what is missing. */
  check() {
    const index = this.#firstIncomplete();
    if (index < 0) return true;
    this.#pointedOut = index === this.active || index === this.#cards.length;
    this.#goTo(index);
    return false;
  }

  /** @param {(Node | string)[][]} feedback For each candidate. The answers can no longer change. */
  reveal(feedback) {
    this.isFrozen = true;
    for (const [index, card] of this.#cards.entries()) card.reveal(feedback[index]);
    this.activate(-1);
  }

  /** @param {number} index */
  activate(index) {
    this.#goTo(index, index);
  }

  /** @param {() => void} painter Called after every change, until other candidates are shown. */
  onPaint(painter) {
    this.#painters.push(painter);
  }

  /** @param {Criterion} criterion @param {Answers} answers */
  isPointedOut(criterion, answers) {
    return this.#pointedOut && wanting([criterion], answers).length > 0;
  }

  /** @param {Option} [option] */
  explain(option) {
    const next = this.active < 0 ? [] : [...this.#wantingIn(this.active), ...this.#wantingIn(this.#cards.length)];
    const about = option?.guidance ? option : next[0];
    const guidance = about?.guidance ? [h("strong", {}, `${about.label}. `), about.guidance] : [];
    this.#around.hint?.replaceChildren(...guidance);
  }

  /** Other words have been chosen on this card. @param {number} index */
  noteChoice(index) {
    // To open a card would move the text from under the pointer, so that waits for the click.
    if (index !== this.active) this.#cards[index].marker?.paint();
    else this.#goTo(index);
  }

  /** @param {Criterion} criterion @param {Option} option */
  choose(criterion, option) {
    const index = this.active;
    if (this.isFrozen || !isAsked(criterion, this.answers[index])) return;
    if (criterion.kind !== "pair" && !this.#cards[index].criteria.includes(criterion)) return;
    if (criterion.kind === "spans" && option !== NOTHING) return this.#mark(criterion, option.label);
    this.#change(() => {
      choose(this.criteria, this.answers, index, criterion, option);
      // A multiple choice may go on, so it never moves the focus.
      const finished = criterion.kind !== "multiple" && !this.#wantingIn(index).length;
      const next = finished ? this.#firstIncomplete() : -1;
      if (next >= 0) return next;
      return criterion.kind === "pair" ? this.#cards.length : index;
    });
  }

  /** @param {NamedSpan[]} spans Of the active card. */
  unmark(spans) {
    this.#change(() => {
      for (const span of spans) unmarkSpan(this.answers[this.active], span);
      return this.active;
    });
  }

  /** @param {Criterion} criterion @param {string} label */
  #mark({ name }, label) {
    const choice = this.marker?.choice;
    if (!choice) {
      this.lacksWords = true;
      return this.#paint();
    }
    this.marker?.clear();
    this.#change(() => {
      markSpan(this.answers[this.active], { ...choice, label, name });
      return this.active;
    });
  }

  /** @param {() => number} edit It changes the answers, and gives the part to go to. */
  #change(edit) {
    const before = JSON.stringify(this.answers);
    this.#pointedOut = false;
    this.#goTo(edit());
    if (JSON.stringify(this.answers) !== before) this.onChange(false);
  }

  get #parts() {
    return [...this.#cards, ...this.#shared];
  }

  /** @param {number} part */
  #wantingIn(part) {
    return wanting(this.#parts[part]?.criteria ?? [], this.answers[part] ?? this.answers[0]);
  }

  #firstIncomplete() {
    return this.#parts.findIndex((_, part) => this.#wantingIn(part).length > 0);
  }

  /** Cards may be scrolled out of sight, so this says how many there are. A pair's questions count one by one. */
  #count() {
    const { tally } = this.#around;
    if (!tally) return;
    const cards = this.#cards.flatMap(({ criteria }, part) => (criteria.length || !this.isPair ? part : []));
    const left =
      cards.filter((part) => this.#wantingIn(part).length).length + this.#wantingIn(this.#cards.length).length;
    const all = cards.length + (this.#shared[0]?.criteria.length ?? 0);
    const text = this.#pointedOut ? `Answer ${left} more first` : `${all - left} of ${all} answered`;
    if (tally.textContent !== text) tally.textContent = text;
    tally.classList.toggle("wanting", this.#pointedOut);
  }

  #paint() {
    for (const paint of this.#painters) paint();
  }

  /** @param {number} part @param {number} [card] The one that is active if the part is no card. */
  #goTo(part, card = this.active) {
    this.active = part < this.#cards.length ? part : card;
    this.lacksWords = false;
    this.#paint();
    this.explain();
    this.#around.onMove?.(this.#parts[part]?.element);
  }
}
