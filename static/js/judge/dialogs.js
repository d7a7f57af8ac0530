/** The judging screen's guidance, and its questions on skipping and leaving. */

import { h, openDialog } from "../lib/dom.js";
import { namesOf } from "../lib/key-names.js";
import { kbd } from "../lib/keys.js";
import { hasGuidance } from "./rubric.js";

/** @import { Criterion } from "./rubric.js" */

const REASONS = [
  "I cannot make out the scene",
  "I do not understand the dialogue",
  "I have seen this game before",
  "Something on the page is broken",
];
const CHAT_REASONS = [
  "I do not understand the dialogue",
  "I have seen this dialogue before",
  "Something on the page is broken",
];

/** @param {Criterion[]} criteria @param {string} html The instructions, which the server has made safe. */
export function showGuidance(criteria, html) {
  const instructions = Object.assign(h("div", { class: "markdown" }), { innerHTML: html });
  const sections = criteria.filter(hasGuidance).map(({ label, guidance, options = [] }) => {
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
      guidance && h("p", { class: "muted" }, guidance),
      h("dl", { class: "facts" }, rows),
    );
  });
  openDialog("Guidance", h("div", { class: "guidance stack" }, instructions, sections));
}

/** @param {(reason: string) => void} skip @param {boolean} hasWorld */
export function askWhySkip(skip, hasWorld) {
  const give = (/** @type {string} */ reason) => {
    dialog.close();
    skip(reason);
  };
  const reasons = hasWorld ? REASONS : CHAT_REASONS;
  const buttons = reasons.map((reason, n) => h("button", { onclick: () => give(reason) }, kbd(String(n + 1)), reason));
  const own = h("input", {
    maxlength: 500,
    required: true,
    pattern: ".*\\S.*",
    "aria-label": "Another reason",
    placeholder: "Another reason",
  });
  const form = h(
    "form",
    { class: "row own-reason", method: "dialog", onsubmit: () => give(own.value.trim()) },
    own,
    h("button", {}, "Skip"),
  );
  const dialog = openDialog("Why skip this scenario?", h("div", { class: "reasons" }, buttons), form);
  dialog.addEventListener("keydown", (event) => {
    const button = event.target !== own && buttons[Number(namesOf(event)[0]) - 1];
    if (!button) return;
    event.preventDefault();
    button.click();
  });
}

/** @param {() => void} leave @param {{isGuest: boolean, hasUncounted: boolean}} facts */
export function askToLeave(leave, { isGuest, hasUncounted }) {
  const confirm = () => {
    dialog.close();
    leave();
  };
  const dialog = openDialog(
    "Leave the study?",
    h("p", {}, "What you have submitted still counts. The scenarios that you have not finished go to other people."),
    hasUncounted && h("p", { class: "notice warning" }, "Some of your answers are not counted yet."),
    isGuest && h("p", { class: "notice" }, "While there is work left for you, leaving gives you no completion code."),
    h(
      "p",
      { class: "row" },
      h("button", { class: "primary", onclick: confirm }, "Leave the study"),
      h("button", { onclick: () => dialog.close() }, "Stay"),
    ),
  );
}
