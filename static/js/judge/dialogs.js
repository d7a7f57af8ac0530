/** The judging screen's guidance, its question on skipping, and its last page. */

import { h, openDialog } from "../lib/dom.js";
import { kbd } from "../lib/keys.js";

/** @import { Criterion } from "./rubric.js" */
/** @typedef {{completion_code: string, redirect: string}} Completion */

const REASONS = [
  "I cannot make out the scene",
  "I do not understand the dialogue",
  "I have seen this game before",
  "Something on the page is broken",
];
const REDIRECT_MS = 8000;

/** @type {Record<string, [string, string]>} */
const ENDINGS = {
  finished: ["The study is finished", "Every scenario has all its judgments."],
  done: ["Your part is done", "Nothing more in this study is for you. The rest is for other evaluators."],
  waiting: [
    "Waiting on others",
    "Other evaluators hold the remaining scenarios. If they leave any unfinished, you can have them here later.",
  ],
  paused: ["The study is paused", "Your work is kept. Come back when it has been resumed."],
  closed: ["The study is closed", "It takes no more answers."],
  excluded: ["You are no longer part of this study", "Ask its manager if you would like to know why."],
  previewed: ["That is the end of the preview", "Nothing that you answered was stored."],
};

/** @param {Criterion[]} criteria @param {string} instructions */
export function showGuidance(criteria, instructions) {
  const sections = criteria.map(({ label, guidance, options = [] }) => {
    const rows = options.flatMap((option) =>
      option.guidance
        ? [
            h("dt", {}, option.label),
            h("dd", {}, option.guidance, option.example && h("p", { class: "note" }, `For example: ${option.example}`)),
          ]
        : [],
    );
    return h(
      "section",
      {},
      h("h3", {}, label),
      h("p", { class: "muted" }, guidance),
      h("dl", { class: "facts" }, rows),
    );
  });
  const task =
    "The Architect can see the target, and tells the Builder how to build it. Judge each candidate on its own, as the Architect's next message.";
  openDialog(
    "Guidance",
    h("div", { class: "guidance stack" }, h("p", { class: "instructions" }, instructions || task), sections),
  );
}

/** @param {(reason: string) => void} skip */
export function askWhySkip(skip) {
  const give = (/** @type {string} */ reason) => {
    dialog.close();
    skip(reason);
  };
  const buttons = REASONS.map((reason, n) => h("button", { onclick: () => give(reason) }, kbd(String(n + 1)), reason));
  const own = h("input", {
    maxlength: 500,
    required: true,
    pattern: ".*\\S.*",
    size: 40,
    "aria-label": "Another reason",
    placeholder: "Another reason",
  });
  const form = h(
    "form",
    { class: "row", method: "dialog", onsubmit: () => give(own.value.trim()) },
    own,
    h("button", {}, "Skip"),
  );
  const dialog = openDialog("Why skip this scenario?", h("div", { class: "row" }, buttons), form);
  dialog.addEventListener("keydown", (event) => {
    const button = event.target !== own && buttons[Number(/^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1]) - 1];
    if (!button) return;
    event.preventDefault();
    button.click();
  });
}

/**
 * @param {string} ending
 * @param {number} judged
 * @param {Completion | null} completion
 * @param {string} exitUrl
 */
export function endingPage(ending, judged, completion, exitUrl) {
  const [title, text] = ENDINGS[ending];
  const thanks = judged > 0 && ` You judged ${judged} scenario${judged === 1 ? "" : "s"}. Thank you.`;
  const { completion_code: code, redirect } = completion ?? {};
  if (redirect) setTimeout(() => location.assign(redirect), REDIRECT_MS);
  const again = (ending === "waiting" || ending === "paused") && !completion;
  return [
    h("h2", {}, completion ? "You have finished" : title),
    h("p", {}, !completion && text, thanks),
    code && h("p", { class: "card" }, "Your completion code", h("code", { class: "completion-code" }, code)),
    redirect && h("p", { class: "note" }, "You will be sent on in a few seconds."),
    h(
      "p",
      { class: "row" },
      h("a", { class: "button primary", href: redirect || exitUrl }, redirect ? "Go now" : "Leave"),
      again && h("button", { onclick: () => location.reload() }, "Check again"),
    ),
  ].filter((part) => part instanceof Node);
}
