/** Scenarios that are no judgments: the practice round, which may be a qualification, and a manager's preview. */

import { ApiError, api, beforeRetry } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { chosen, competitionRanks, isAsked, spansOf, summarise } from "./rubric.js";

/** @import { Scene } from "../viewer/scene.js" */
/** @import { Answers, Criterion } from "./rubric.js" */
/** @import { Screen } from "./screen.js" */
/** @typedef {{answers: Answers, feedback: string}} Expected */
/** @typedef {{url: string, number: number, of: number, pass_mark: number}} Marking */
/** @typedef {{scene: Scene, candidates: string[], expected?: Expected[], marking?: Marking}} Rehearsed */

/** The rule of `marking.py`. @param {Criterion} criterion @param {Answers} given @param {Answers} expected */
function agrees(criterion, given, expected) {
  const { name, kind } = criterion;
  if (kind !== "spans") return chosen(given[name]).sort().join("|") === chosen(expected[name]).sort().join("|");
  const sides = [spansOf([criterion], given), spansOf([criterion], expected)];
  return sides.every((spans, side) =>
    spans.every(({ start, end, label }) =>
      sides[1 - side].some((other) => other.label === label && other.start < end && start < other.end),
    ),
  );
}

/** With ranks as in 1, 1, 3, where all have one. @param {Criterion[]} criteria @param {Answers[]} all */
function settled(criteria, all) {
  const rankings = criteria.filter(({ name, kind }) => kind === "ranking" && all.every((each) => name in each));
  const copies = structuredClone(all);
  for (const { name } of rankings) {
    const ranks = competitionRanks(all.map((each) => Number(each[name])));
    for (const [index, rank] of ranks.entries()) copies[index][name] = rank;
  }
  return copies;
}

/** Nobody who chose between A and B has seen a rank. @param {Criterion} ranking @param {Answers} own @param {Answers} rival */
function standing({ name }, own, rival) {
  if (own[name] === rival[name]) return "the two are about equal";
  return `this one is ${Number(own[name]) < Number(rival[name]) ? "better" : "worse"}`;
}

/** @param {Screen} screen @param {Expected[]} expected */
function showFeedback({ candidates }, expected) {
  const { criteria } = candidates;
  const given = settled(criteria, candidates.answers);
  const wanted = settled(
    criteria,
    expected.map(({ answers }) => answers),
  );
  const feedback = wanted.map((answers, index) => {
    const checked = criteria.filter(
      (each) => each.kind !== "text" && each.name in answers && isAsked(each, given[index]),
    );
    const differing = checked.filter((each) => !agrees(each, given[index], answers));
    const ours = differing.flatMap((each) =>
      candidates.isPair && each.kind === "ranking"
        ? standing(each, answers, wanted[1 - index])
        : summarise(each, answers, candidates.shown[index].text),
    );
    const verdict = differing.length
      ? h("strong", { class: "differs" }, `We would say: ${ours.join(" · ")}. `)
      : h("strong", {}, checked.length ? "We agree. " : "");
    return [verdict, expected[index].feedback];
  });
  candidates.reveal(feedback);
}

/**
 * Send the answers until the server has them. It marks the first that it got, from whichever tab.
 * @param {Screen} screen @param {Rehearsed} sheet @param {Marking} marking @param {string} position
 * @returns {Promise<{expected: Expected[], passed: boolean | null}>}
 */
async function marked(screen, sheet, { url, number }, position) {
  const { answers, seconds } = screen.work;
  screen.candidates.freeze();
  screen.offer(position, "Checking…", {});
  while (true) {
    const reply = await api(url, { number, answers, seconds }).catch((error) => error);
    if (!(reply instanceof ApiError)) {
      screen.showWork(sheet, { answers: reply.answers, comment: "", seconds: 0 }, true);
      screen.warn(
        reply.repeated ? "You have answered this one before. These first answers are the ones that count." : "",
      );
      return reply;
    }
    if (!reply.isPassing || reply.status === 401) throw reply;
    screen.warn(`${reply.message} Your answers will be sent as soon as possible.`);
    await beforeRetry();
  }
}

/** @param {Rehearsed} sheet @param {Rehearsed[]} sheets */
function positionOf(sheet, sheets) {
  const { expected, marking } = sheet;
  if (marking) return `Qualification ${marking.number} of ${marking.of}`;
  const alike = sheets.filter((each) => !each.expected === !expected);
  return `${expected ? "Practice" : "Preview"} ${alike.indexOf(sheet) + 1} of ${alike.length}`;
}

/** @param {Screen} screen @param {Rehearsed[]} sheets Resolves after the last. A refusal is thrown. */
export async function rehearse(screen, sheets) {
  for (const sheet of sheets) {
    const { expected, marking } = sheet;
    const position = positionOf(sheet, sheets);
    /** @type {(label: string, ready: () => boolean) => Promise<void>} */
    const pressed = (label, ready) =>
      new Promise((resolve) => screen.offer(position, label, { submit: () => ready() && resolve() }));

    screen.show(sheet, { answers: sheet.candidates.map(() => ({})), comment: "", seconds: 0 }, false);
    if (!expected && !marking) {
      await pressed("Next", () => true);
      continue;
    }
    await pressed("Check", () => screen.candidates.check());
    const reply = marking && (await marked(screen, sheet, marking, position));
    showFeedback(screen, reply?.expected ?? expected ?? []);
    await pressed(reply?.passed ? "You have qualified. Go on" : "Go on", () => true);
  }
}
