/** The page that follows the last scenario. A crowd worker's pay depends on what it says. */

import { h } from "../lib/dom.js";
import { count } from "../lib/words.js";

/**
 * @typedef {{completion_code: string, redirect: string}} Completion
 *
 * @typedef {object} Ending The API's `Next`, when it has no sheet.
 * @property {string} ending
 * @property {number} judged
 * @property {Completion | null} [completion]
 * @property {string | null} [outcome] What the ending amounts to for a crowd worker.
 * @property {string | null} [questionnaire_url] The last questions, which come before any code.
 * @property {boolean} [guest]
 * @property {string} [cause] The server's words, if it refused the page's request.
 */

const LEFT = `left ${location.pathname}`;

/** @type {Record<string, [string, string]>} */
const ENDINGS = {
  finished: ["The study is finished", "Every scenario has all its judgments."],
  done: ["Your part is done", "Nothing more in this study is for you. The rest is for other evaluators."],
  waiting: [
    "Waiting on others",
    "Other evaluators hold the remaining scenarios. If they leave any unfinished, you can have them here later.",
  ],
  paused: ["The study is paused", "Your work is kept. Come back when the study has been resumed."],
  closed: ["The study is closed", "The researchers have closed it, and it takes no more answers."],
  excluded: [
    "You are no longer part of this study",
    "The researchers have excluded you, and your answers do not count. Ask them if you would like to know why.",
  ],
  unqualified: [
    "You have not qualified for this study",
    "Too few of your answers in the practice were the expected ones. Thank you for trying.",
  ],
  failed_controls: [
    "Your part has ended",
    "Some scenarios hold a candidate that is plainly false, as a check. Too many of those were not marked as such, so this study has no more work for you.",
  ],
  declined: ["You have declined to take part", "Nothing more will be asked of you."],
  left: [
    "You have left the study",
    "What you submitted is kept, and the scenarios that you held are free for others. You can come back while there is work.",
  ],
  removed: [
    "You can no longer open this study",
    "You have been taken off it, or it has been deleted. Ask its manager if you would like to know why.",
  ],
  stopped: ["The study cannot go on in this tab", ""],
  previewed: ["That is the end of the preview", "Nothing that you answered was stored."],
};

/** @param {Ending} reply @returns {[string, string]} */
function wordsFor({ ending, outcome, judged, completion, cause }) {
  const [title, text] = ENDINGS[ending];
  if (ending === "stopped") return [title, cause ?? ""];
  if (outcome === "finished" && (completion || ending !== "paused")) {
    return ["You have finished", ending === "closed" ? "The study has since been closed." : ""];
  }
  if (outcome === "out_of_work" && (ending === "finished" || ending === "done")) {
    const cause = ending === "finished" ? text : "What remains is for other evaluators.";
    return [judged ? "The work has run out" : "There is no work for you", cause];
  }
  if (ending === "waiting" && (completion?.completion_code || completion?.redirect)) {
    return [title, `${text} You need not wait: you can end the task now.`];
  }
  return [title, text];
}

/** What to do on the site that pays, for a worker who has no code to take there. @param {Ending} reply */
function adviceFor({ ending, outcome, judged }) {
  const ask = "write to the researchers through the site that sent you here";
  if (ending === "paused") return `Come back by the same link. If you cannot wait, ${ask}.`;
  if (ending === "left") return "You have not finished, so there is no completion code. Your link brings you back.";
  if (outcome === "finished") return "This study has no completion code. You can close this page.";
  if (judged) return `There is no completion code for this. About payment for your work, ${ask}.`;
  return "There is no completion code for this. Please return the task on the site that sent you here.";
}

/** The way back into the study, where there is one. @param {string} ending */
function wayBack(ending) {
  if (ending === "declined") return h("a", { class: "button", href: "?consent" }, "Read the consent form again");
  const label = { waiting: "Check again", paused: "Check again", left: "Go on judging", stopped: "Reload" }[ending];
  return label && h("button", { onclick: () => location.reload() }, label);
}

/** @param {Ending} reply @param {string} href */
function lastQuestions({ judged, guest }, href) {
  return [
    h("h2", {}, "One last step"),
    h("p", {}, `You judged ${count(judged, "scenario")}. Thank you. A few questions remain, which you may skip.`),
    h("p", { class: "notice", hidden: !guest }, "Any completion code comes after them."),
    h("p", { class: "row" }, h("a", { class: "button primary", href }, "Go to the last questions")),
  ];
}

/**
 * The browser's Back must not claim a scenario for someone who has left. Their link, or a reload, does.
 * @returns {Ending | null}
 */
export function endingGoneBackTo() {
  const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  if (arrival?.type !== "back_forward") sessionStorage.removeItem(LEFT);
  return JSON.parse(sessionStorage.getItem(LEFT) ?? "null");
}

/**
 * @param {Ending} reply
 * @param {string} exitUrl
 * @returns {Node[]}
 */
export function endingPage(reply, exitUrl) {
  if (reply.ending === "left") sessionStorage.setItem(LEFT, JSON.stringify(reply));
  if (reply.questionnaire_url) return lastQuestions(reply, reply.questionnaire_url);
  const { ending, judged, guest } = reply;
  const { completion_code: code, redirect } = reply.completion ?? {};
  const [title, text] = wordsFor(reply);
  const thanks = judged > 0 && `You judged ${count(judged, "scenario")}. Thank you.`;
  const exit = redirect
    ? h("a", { class: "button primary", href: redirect }, "Go now")
    : !guest && h("a", { class: "button primary", href: exitUrl }, "Leave");
  return [
    h("h2", {}, title),
    text && h("p", {}, text),
    thanks && h("p", {}, thanks),
    code && h("p", { class: "card" }, "Your completion code", h("code", { class: "completion-code" }, code)),
    guest && !code && !redirect && h("p", { class: "notice" }, adviceFor(reply)),
    h("p", { class: "row" }, exit, wayBack(ending)),
  ].filter((part) => part instanceof Node);
}
