/** The keys that answer the rubric, and those that choose words to mark. */

import { bindKeys } from "../lib/keys.js";
import { optionsOf, spansOf } from "./rubric.js";
import { overlap } from "./spans.js";

/** @import { Binding } from "../lib/keys.js" */
/** @import { Candidates } from "./candidates.js" */

/** @param {Candidates} column @param {() => boolean} isShown @returns {Binding[]} */
function markingKeys(column, isShown) {
  const canChoose = () => isShown() && Boolean(column.marker?.isOn);
  // Until a word is chosen, Shift and an arrow still turn the camera.
  const hasChosen = () => canChoose() && Boolean(column.marker?.choice);
  /** @param {string} key */
  const step = (key) => column.marker?.step(key.endsWith("Left") ? -1 : 1, key.startsWith("Shift"));
  const unmark = () => {
    const spans = spansOf(column.criteria, column.answers[column.active]);
    const choice = column.marker?.choice;
    column.unmark(choice ? spans.filter((span) => overlap(span, choice)) : spans.slice(-1));
  };
  const letGo = () => {
    column.marker?.clear();
    column.noteChoice(column.active);
  };
  return [
    { keys: ["ArrowLeft", "ArrowRight"], label: "Choose a word", run: step, when: canChoose },
    { keys: ["Shift+ArrowLeft", "Shift+ArrowRight"], label: "Choose more words, or fewer", run: step, when: hasChosen },
    { keys: ["Escape"], label: "Choose no words", run: letGo, when: hasChosen },
    {
      keys: ["Backspace", "Delete"],
      label: "Remove the marks on the chosen words, or else the last mark",
      run: unmark,
      when: canChoose,
    },
  ];
}

/** @param {Candidates} column */
export function bindAnswerKeys(column) {
  const when = () => column.list.offsetParent !== null;
  const count = column.answers.length;
  const answering = column.asked.flatMap((criterion) => {
    const keys = column.keys.get(criterion.name) ?? [];
    const options = optionsOf(criterion, count);
    /** @param {string} key */
    const run = (key) => column.choose(criterion, options[keys.indexOf(key)]);
    if (criterion.kind !== "pair" && criterion.kind !== "spans") return [{ keys, label: criterion.label, run, when }];
    return keys.flatMap((key, n) => ({ keys: [key], label: `${criterion.label}: ${options[n].label}`, run, when }));
  });
  /** @param {string} key */
  const move = (key) => column.activate(Math.min(Math.max(column.active + (key === "ArrowUp" ? -1 : 1), 0), count - 1));
  bindKeys("Answers", [
    ...answering.filter(({ keys }) => keys.length),
    { keys: ["ArrowUp", "ArrowDown"], label: "Another candidate", run: move, when },
    ...(column.criteria.some(({ kind }) => kind === "spans") ? markingKeys(column, when) : []),
  ]);
}
