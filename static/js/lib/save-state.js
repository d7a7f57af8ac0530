/** The line that says whether a person's work has reached the server. */

import { find, h } from "./dom.js";
import { isOverflowing } from "./stored-writes.js";

/** @import { ApiError } from "./api.js" */
/** @import { Outbox } from "./outbox.js" */

/** @param {"saved" | "draft" | "saving" | "failed"} state @param {...(string | Node)} content */
function show(state, ...content) {
  const indicator = find("#save-state");
  // Each retry says the same again, and rebuilding it would take the sign-in link from under the pointer.
  const text = content.map((part) => (typeof part === "string" ? part : part.textContent)).join("");
  if (indicator.dataset.state === state && indicator.textContent === text) return;
  indicator.dataset.state = state;
  indicator.replaceChildren(...content);
}

/** @param {ApiError} error One that may pass. */
export function describeTrouble(error) {
  const signIn = h("a", { href: document.body.dataset.signIn, target: "_blank" }, "Sign in");
  return [`${error.message} `, error.status === 401 ? signIn : "Trying again…"];
}

/**
 * It says "Saved" only when all that the person has given is counted.
 * @param {Outbox} outbox
 * @param {object} facts
 * @param {ApiError | null} facts.trouble Why the screen cannot get what it has asked for.
 * @param {string} facts.missing What has not been counted, in a few words.
 * @param {boolean} [facts.draft] Whether what is on screen has yet to be submitted.
 */
export function showSaveState(outbox, { trouble, missing, draft }) {
  const waiting = outbox.waiting.length > 0;
  if (waiting && outbox.trouble) {
    const lead = isOverflowing() ? "Not saved yet, so keep this tab open. " : "Not saved yet. ";
    show("failed", lead, ...describeTrouble(outbox.trouble));
  } else if (waiting) show("saving", "Saving…");
  else if (trouble) show("failed", ...describeTrouble(trouble));
  else if (missing) show("failed", missing);
  else if (draft) show("draft", "Draft kept, not submitted yet");
  else show("saved", "Saved");
}
