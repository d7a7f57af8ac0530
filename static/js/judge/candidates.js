/** The column of candidates. One is active, and the same keys answer whichever that is. */

import { find, h } from "../lib/dom.js";
import { bindKeys, kbd } from "../lib/keys.js";
import { assignKeys, choose, chosen, hasGuidance, isAsked, optionsOf, summarise, wanting } from "./rubric.js";

/** @import { Answers, Criterion, Option } from "./rubric.js" */
/** @import { Standings } from "./standings.js" */

export class Candidates {
  /** @type {Answers[]} */
  answers = [];
  #active = 0;
  #frozen = false;
  #pointedOut = false;
  #tally = find("#tally");
  /** @type {HTMLElement[]} */
  #cards = [];
  /** @type {(() => void)[]} Each brings one element up to date. */
  #painters = [];

  /**
   * @param {HTMLElement} list
   * @param {HTMLElement} hint Shows the guidance for what is pointed at, or asked next.
   * @param {Criterion[]} criteria
   * @param {Standings} standings
   * @param {(isTyping: boolean) => void} onChange
   */
  constructor(list, hint, criteria, standings, onChange) {
    this.list = list;
    this.hint = hint;
    hint.hidden = !criteria.some(hasGuidance);
    this.criteria = criteria;
    this.standings = standings;
    this.onChange = onChange;
  }

  /** @param {string[]} texts @param {Answers[]} answers @param {boolean} frozen */
  show(texts, answers, frozen) {
    this.answers = answers;
    this.#frozen = frozen;
    this.#pointedOut = false;
    this.#painters = [() => this.standings.update(texts, answers, this.#active), () => this.#count()];
    const keys = assignKeys(this.criteria, texts.length);
    this.#cards = texts.map((text, index) => this.#card(text, index, keys));
    this.list.replaceChildren(...this.#cards);
    this.#bind(keys);
    this.#activate(Math.max(0, this.#firstIncomplete()));
  }

  get isComplete() {
    return this.#firstIncomplete() < 0;
  }

  /** The answers can no longer change. */
  freeze() {
    this.#frozen = true;
    for (const paint of this.#painters) paint();
  }

  /** Whether all is answered. If not, go to what is missing. */
  check() {
    const index = this.#firstIncomplete();
    if (index < 0) return true;
    this.#pointedOut = index === this.#active;
    this.#activate(index);
    return false;
  }

  /** @param {(Node | string)[][]} feedback For each candidate. The answers can no longer change. */
  reveal(feedback) {
    this.#frozen = true;
    this.#cards.forEach((card, index) => {
      card.querySelector(".candidate-feedback")?.replaceChildren(...feedback[index]);
    });
    this.#activate(-1);
  }

  /** Cards may be scrolled out of sight, so this says how many there are. */
  #count() {
    const left = this.answers.filter((answers) => wanting(this.criteria, answers).length).length;
    const all = this.answers.length;
    const text = this.#pointedOut ? `Answer ${left} more first` : `${all - left} of ${all} answered`;
    if (this.#tally.textContent !== text) this.#tally.textContent = text;
    this.#tally.classList.toggle("wanting", this.#pointedOut);
  }

  #firstIncomplete() {
    return this.answers.findIndex((answers) => wanting(this.criteria, answers).length > 0);
  }

  /** @param {number} index */
  #activate(index) {
    this.#active = index;
    for (const paint of this.#painters) paint();
    this.#cards[index]?.scrollIntoView({ block: "nearest" });
    this.#cards[index]?.focus({ preventScroll: true });
    this.#explain();
  }

  /** @param {Option} [option] */
  #explain(option) {
    const about = option?.guidance
      ? option
      : this.#active >= 0
        ? wanting(this.criteria, this.answers[this.#active])[0]
        : undefined;
    const guidance = about?.guidance ? [h("strong", {}, `${about.label}. `), about.guidance] : [];
    this.hint.replaceChildren(...guidance);
  }

  /** @param {Criterion} criterion @param {string} label */
  #choose(criterion, label) {
    const index = this.#active;
    if (this.#frozen || !isAsked(criterion, this.answers[index])) return;
    const before = JSON.stringify(this.answers);
    choose(this.criteria, this.answers, index, criterion, label);
    this.#pointedOut = false;
    // A multiple choice may go on, so it never moves the focus.
    const finished = criterion.kind !== "multiple" && !wanting(this.criteria, this.answers[index]).length;
    const next = finished ? this.#firstIncomplete() : -1;
    this.#activate(next < 0 ? index : next);
    if (JSON.stringify(this.answers) !== before) this.onChange(false);
  }

  /** @param {Map<string, string[]>} keys */
  #bind(keys) {
    const when = () => this.list.offsetParent !== null;
    const answering = this.criteria.flatMap((criterion) => {
      const own = keys.get(criterion.name) ?? [];
      const options = optionsOf(criterion, this.answers.length);
      const run = (/** @type {string} */ key) => this.#choose(criterion, options[own.indexOf(key)].label);
      return own.length ? [{ keys: own, label: criterion.label, run, when }] : [];
    });
    const move = (/** @type {string} */ key) => {
      const index = this.#active + (key === "ArrowUp" ? -1 : 1);
      this.#activate(Math.min(Math.max(index, 0), this.answers.length - 1));
    };
    bindKeys("Answers", [
      ...answering,
      { keys: ["ArrowUp", "ArrowDown"], label: "Another candidate", run: move, when },
    ]);
  }

  /** @param {Criterion} criterion @param {Answers} answers @param {string[]} keys */
  #options(criterion, answers, keys) {
    const buttons = optionsOf(criterion, this.answers.length).map((option, number) => {
      const button = h(
        "button",
        {
          onclick: () => this.#choose(criterion, option.label),
          onpointerenter: () => this.#explain(option),
          onpointerleave: () => this.#explain(),
          onfocus: () => this.#explain(option),
        },
        keys[number] !== undefined && keys[number] !== option.label && kbd(keys[number]),
        h("span", {}, option.label),
      );
      this.#painters.push(() => {
        button.ariaPressed = String(chosen(answers[criterion.name]).includes(option.label));
        button.disabled = this.#frozen;
      });
      return button;
    });
    return h("div", { class: "options" }, buttons);
  }

  /** @param {Criterion} criterion @param {Answers} answers */
  #textBox({ name, label }, answers) {
    const box = h("textarea", { rows: 1, maxlength: 5000, "aria-label": label, placeholder: "Optional" });
    box.addEventListener("input", () => {
      answers[name] = box.value;
      this.onChange(true);
    });
    box.addEventListener("keydown", ({ key }) => key === "Escape" && this.#activate(this.#active));
    this.#painters.push(() => Object.assign(box, { value: answers[name] ?? "", disabled: this.#frozen }));
    return box;
  }

  /** @param {Criterion} criterion @param {Answers} answers @param {string[]} keys */
  #question(criterion, answers, keys) {
    const { kind, label, options = [] } = criterion;
    const ends = [options[0], options.at(-1)].flatMap((end) => (end?.guidance ? `${end.label} = ${end.guidance}` : []));
    const aside = { multiple: "all that apply", ranking: "1 is best", scale: ends.join(", "), single: "", text: "" }[
      kind
    ];
    const control = kind === "text" ? this.#textBox(criterion, answers) : this.#options(criterion, answers, keys);
    const group = h("fieldset", {}, h("legend", {}, label, aside && ` (${aside})`), control);
    this.#painters.push(() => {
      group.hidden = !isAsked(criterion, answers);
      group.classList.toggle("wanting", this.#pointedOut && wanting([criterion], answers).length > 0);
    });
    return group;
  }

  /** @param {string} text @param {number} index @param {Map<string, string[]>} keys */
  #card(text, index, keys) {
    const answers = this.answers[index];
    const mark = h("span", { class: "candidate-mark", "aria-hidden": "true" });
    const summary = h("p", { class: "candidate-summary" });
    const questions = this.criteria.map((each) => this.#question(each, answers, keys.get(each.name) ?? []));
    const card = h(
      "div",
      { class: "candidate", role: "group", tabindex: -1, "aria-label": `Candidate ${index + 1}: ${text}` },
      h(
        "button",
        { class: "candidate-text", onclick: () => this.#activate(index) },
        mark,
        h("span", { dir: "auto" }, text),
      ),
      summary,
      h("div", { class: "questions" }, questions),
      h("p", { class: "candidate-feedback" }),
    );
    this.#painters.push(() => {
      const complete = !wanting(this.criteria, answers).length;
      card.classList.toggle("active", index === this.#active);
      card.classList.toggle("complete", complete);
      mark.textContent = complete ? "✓" : String(index + 1);
      summary.textContent = this.criteria.flatMap((criterion) => summarise(criterion, answers)).join(" · ");
    });
    return card;
  }
}
