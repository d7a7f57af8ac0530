/** Scenarios whose answers are not stored: the practice round, and a manager's preview. */

import { h } from "../lib/dom.js";
import { chosen, isAsked, summarise } from "./rubric.js";

/** @import { Scene } from "../viewer/scene.js" */
/** @import { Answers, Criterion } from "./rubric.js" */
/** @import { Screen } from "./screen.js" */
/** @typedef {{answers: Answers, feedback: string}} Expected */
/** @typedef {{scene: Scene, candidates: string[], expected?: Expected[]}} Rehearsed */

/** @param {Criterion[]} criteria @param {Answers} given @param {Expected} expected */
function feedbackOn(criteria, given, { answers, feedback }) {
  const spelt = (/** @type {Answers} */ all, /** @type {Criterion} */ { name }) => chosen(all[name]).sort().join("|");
  const checked = criteria.filter((criterion) => criterion.name in answers && isAsked(criterion, given));
  const differing = checked.filter((criterion) => spelt(given, criterion) !== spelt(answers, criterion));
  const verdict = differing.length
    ? h(
        "strong",
        { class: "differs" },
        `We would say: ${differing.flatMap((each) => summarise(each, answers)).join(" · ")}. `,
      )
    : h("strong", {}, checked.length ? "We agree. " : "");
  return [verdict, feedback];
}

/** @param {Screen} screen @param {Rehearsed[]} sheets Resolves after the last. */
export async function rehearse(screen, sheets) {
  const { candidates } = screen;
  for (const sheet of sheets) {
    const { expected } = sheet;
    const alike = sheets.filter((each) => !each.expected === !expected);
    const position = `${expected ? "Practice" : "Preview"} ${alike.indexOf(sheet) + 1} of ${alike.length}`;
    /** @type {(label: string, ready: () => boolean) => Promise<void>} */
    const pressed = (label, ready) =>
      new Promise((resolve) => screen.offer(position, label, { submit: () => ready() && resolve() }));

    screen.show(sheet, { answers: sheet.candidates.map(() => ({})), comment: "", seconds: 0 }, false);
    await pressed(expected ? "Check" : "Next", () => !expected || candidates.check());
    if (expected) {
      candidates.reveal(
        expected.map((each, index) => feedbackOn(candidates.criteria, candidates.answers[index], each)),
      );
      await pressed("Go on", () => true);
    }
  }
}
