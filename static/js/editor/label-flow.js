/** Which question the keys answer, and which comes next. */

import { answersTo, isPending } from "./scheme.js";

/** @import { Criterion } from "../judge/rubric.js" */
/** @import { Outline } from "./outline.js" */
/** @import { Store } from "./store.js" */

export const OPTION_KEYS = [..."1234567890qwertyuiopasdfghjklzxcvbnm"];

/** A scale's points are their own keys, if each is one digit. @param {Criterion} criterion */
export function keysOf({ kind, options = [] }) {
  const labels = options.map(({ label }) => label);
  const isOwn = kind === "scale" && labels.every((label) => /^\d$/.test(label));
  return isOwn ? labels : OPTION_KEYS.slice(0, labels.length);
}

/** @param {Outline} outline @param {string | null} id */
const pendingAt = (outline, id) => outline.questions(id).filter((each) => isPending(each, outline.labelsOf(id)));

/** @type {WeakMap<Outline, {asked: string[], left: string[]}>} */
const known = new WeakMap();

/** The units that are asked about, and those of them that a person has yet to finish. @param {Outline} outline */
export function progressOf(outline) {
  let progress = known.get(outline);
  if (!progress) {
    const asked = outline.graph.units.map(({ id }) => id).filter((id) => outline.questions(id).length);
    progress = { asked, left: asked.filter((id) => pendingAt(outline, id).length) };
    known.set(outline, progress);
  }
  return progress;
}

/**
 * Where the way through a unit stops. Spans are always offered, as nothing else would recall them, but free
 * text only if an answer has called for it.
 * @param {Outline} outline
 * @param {string | null} id
 */
export function stopsAt(outline, id) {
  const labels = outline.labelsOf(id);
  /** @param {Criterion} each */
  const isCalledFor = (each) => each.kind === "text" && each.when && !answersTo(labels, each).length;
  return outline.questions(id).filter((each) => isPending(each, labels) || each.kind === "spans" || isCalledFor(each));
}

/** @param {Store} store @returns {Criterion | undefined} */
export function currentQuestion({ outline, scheme, selected, question, words }) {
  const questions = outline.questions(selected);
  const offered = words ? questions.filter(({ kind }) => kind === "spans") : questions;
  const chosen = offered.find(({ name }) => name === question);
  if (chosen || words) return chosen ?? offered[0];
  if (question && scheme.locksCriterion(question)) return scheme.criterion(question);
  if (pendingAt(outline, selected).length) return stopsAt(outline, selected)[0];
  return offered.find(({ kind }) => kind !== "text") ?? offered[0];
}

/**
 * The next unit that needs a person, going round at the end. If none does, it is simply the next that is asked.
 * @param {Store} store
 * @returns {string | undefined}
 */
export function nextUnit({ outline, selected }) {
  const { asked, left } = progressOf(outline);
  const isBelow = (/** @type {string} */ id) => outline.at(id) > outline.at(selected);
  return left.length ? (left.find(isBelow) ?? left[0]) : asked.find(isBelow);
}
