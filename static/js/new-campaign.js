/** What a new campaign asks. The style sheet hides the fields that do not apply. */

import { find, h, pageData } from "./lib/dom.js";
import { Editor } from "./rubric/editor.js";
import { KINDS } from "./rubric/rows.js";

const form = /** @type {HTMLFormElement} */ (find(".campaign-form"));
/** @param {string} name */
const list = (name) => /** @type {HTMLSelectElement | null} */ (form.querySelector(`[name="${name}"]`));

// Each ready-made question has the name of the role that it is for.
list("ready_made")?.addEventListener("change", () => {
  Object.assign(list("speaker") ?? {}, { value: list("ready_made")?.value });
});

// The editor takes over the sending of the form, so it starts only for those who want it.
KINDS.spans = "Marking words";
const startEditor = () => {
  form.toggleAttribute("data-rubric-form", true);
  new Editor(() => h("span"), { asksOfCandidates: false });
};
find("#own-questions").addEventListener("toggle", startEditor, { once: true });

function offerEarlierQuestions() {
  /** @type {string[]} */
  const names = pageData("earlier-data")[list("follows")?.value ?? ""] ?? [];
  const place = find("#earlier-questions");
  place.hidden = !names.length;
  for (const box of place.querySelectorAll("input")) {
    box.disabled = !names.includes(box.value);
    box.closest("div")?.toggleAttribute("hidden", box.disabled);
  }
}

if (list("follows")) {
  list("follows")?.addEventListener("change", offerEarlierQuestions);
  addEventListener("pageshow", offerEarlierQuestions);
  offerEarlierQuestions();
}
