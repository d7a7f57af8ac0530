/** The page that follows the last scenario. */

import { h } from "../lib/dom.js";
import { count } from "../lib/words.js";

/** @typedef {{completion_code: string, redirect: string}} Completion */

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

/**
 * @param {string} ending
 * @param {number} judged
 * @param {Completion | null} completion
 * @param {string} exitUrl
 */
export function endingPage(ending, judged, completion, exitUrl) {
  const [title, text] = ENDINGS[ending];
  const thanks = judged > 0 && ` You judged ${count(judged, "scenario")}. Thank you.`;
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
