/** What is asked of a graph (`annotator.rubrics.scheme` and `asking`), and what a second pass locks. */

import { isAction, isUnsettled } from "./graph.js";

/** @import { Criterion } from "../judge/rubric.js" */
/** @import { Label, Link, Patch, Unit } from "./graph.js" */

/**
 * @typedef {object} Written A scheme as the server sends it.
 * @property {boolean} [links]
 * @property {Criterion[]} [criteria]
 * @property {string | null} [speaker]
 * @property {boolean} [actions]
 * @property {string[]} [pointing]
 * @property {{types?: string[], criteria?: string[]} | null} [focus]
 */

/** @param {Criterion} criterion Free text and spans are optional. */
export const isNeeded = ({ kind }) => kind !== "text" && kind !== "spans";

/** @param {Label[]} labels @param {{name: string}} criterion */
export const answersTo = (labels, { name }) => labels.filter(({ criterion }) => criterion === name);

/** @param {Criterion} criterion @param {Label[]} labels A unit's. An answer in dispute may yet stand. */
const applies = ({ when }, labels) =>
  !when || labels.some(({ criterion, value }) => criterion === when.criterion && value === when.option);

/** @param {Criterion} criterion @param {Label[]} labels A unit's. Whether a person has yet to decide. */
export function isPending(criterion, labels) {
  const answers = answersTo(labels, criterion);
  return answers.length ? answers.some(isUnsettled) : isNeeded(criterion);
}

export class Scheme {
  #roles;
  #speaker;
  #actions;

  /** @param {Written} [written] The default is links alone. @param {Record<string, string>} [roles] By speaker. */
  constructor(
    { links = true, criteria = [], speaker = null, actions = false, pointing = [], focus = null } = {},
    roles = {},
  ) {
    this.links = links;
    this.criteria = criteria;
    this.focus = focus && { types: focus.types ?? [], criteria: focus.criteria ?? [] };
    /** The criteria that people answer. */
    this.asked = criteria.filter(({ name }) => !this.locksCriterion(name));
    this.asksLinks = links && (!this.focus || this.focus.types.length > 0);
    this.#roles = new Map(Object.entries(roles));
    this.#speaker = speaker;
    this.#actions = actions;
    this.pointing = pointing;
  }

  /** @param {string} name One that the scheme lacks is shown as free text. @returns {Criterion} */
  criterion(name) {
    return this.criteria.find((each) => each.name === name) ?? { name, label: name, kind: "text" };
  }

  /** @param {Label} label Whether its unit can have no other answer to the same question. */
  isSole({ criterion, words }) {
    return !words && this.criterion(criterion).kind !== "multiple";
  }

  /** @param {Label | null} label Whether it is a span that can point at blocks. */
  points(label) {
    return Boolean(label?.words && this.pointing.includes(label.criterion));
  }

  /** @param {Unit} unit */
  asks(unit) {
    if (isAction(unit)) return this.#actions;
    return !this.#speaker || this.#speaker === (this.#roles.get(unit.speaker) ?? "other");
  }

  /** @param {Unit | undefined} unit @param {Label[]} labels Its own. What it is asked, given its answers so far. */
  questions(unit, labels) {
    if (!unit || !this.asks(unit)) return [];
    return this.asked.filter((each) => applies(each, labels) && !(each.kind === "spans" && isAction(unit)));
  }

  /** @param {Label[]} labels One unit's, without those whose condition is no longer met. */
  applicable(labels) {
    return this.criteria.reduce(
      (kept, each) => (applies(each, kept) ? kept : kept.filter(({ criterion }) => criterion !== each.name)),
      labels,
    );
  }

  /** @param {Label} a @param {Label} b In the order of the questions, and then of the words or the options. */
  compare(a, b) {
    /** @param {Label} label */
    const place = ({ criterion, value, words }) => {
      const index = this.criteria.findIndex(({ name }) => name === criterion);
      const option = this.criteria[index]?.options?.findIndex(({ label }) => label === value);
      return [index, ...(words ?? [0, 0]), option ?? 0];
    };
    const other = place(b);
    return place(a).reduce((order, number, index) => order || number - other[index], 0);
  }

  /** @param {Pick<Link, "type">} link */
  locksLink({ type }) {
    return this.focus ? !this.focus.types.includes(type) : false;
  }

  /** @param {string} name */
  locksCriterion(name) {
    return this.focus ? !this.focus.criteria.includes(name) : false;
  }

  /** What a second pass may change, in words. */
  get scope() {
    const types = this.focus?.types.map((type) => type.replaceAll("_", " ")) ?? [];
    return [...types, ...this.asked.map(({ label }) => label)].join(", ");
  }

  /** @param {string} what */
  whyLocked(what) {
    return `${what} are locked. This pass is limited to ${this.scope}.`;
  }

  /** @param {Patch} patch @returns {string | null} Why it may not be made. */
  objection({ remove = {}, add = {} }) {
    if (!this.links && (add.links?.length || add.groups?.length)) return "This campaign has no links or groups.";
    if (!this.focus) return null;
    const parts = [remove, add];
    if (parts.some(({ units, groups }) => units?.length || groups?.length)) return this.whyLocked("Units and groups");
    const link = parts.flatMap(({ links = [] }) => links).find((each) => this.locksLink(each));
    if (link) return this.whyLocked(`${link.type.replaceAll("_", " ")} links`);
    const label = parts.flatMap(({ labels = [] }) => labels).find(({ criterion }) => this.locksCriterion(criterion));
    return label ? this.whyLocked(`The answers to “${this.criterion(label.criterion).label}”`) : null;
  }
}
