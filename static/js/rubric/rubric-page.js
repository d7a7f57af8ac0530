/** The Rubric step of a study's set-up. */

import { showGuidance } from "../judge/dialogs.js";
import { sampleCards } from "../judge/sample-cards.js";
import { find, h, pageData } from "../lib/dom.js";
import { Editor } from "./editor.js";
import { newRow } from "./rows.js";

const { samples, preference } = pageData("rubric-data");

/** @param {import("../judge/rubric.js").Criterion[]} criteria */
function preview(criteria) {
  const fields = new FormData(/** @type {HTMLFormElement} */ (find("[data-rubric-form]")));
  const layout = fields.get("layout");
  const pairs = layout === "pairs" || (layout === "some" && fields.get("shown") === "2");
  const hasConditions = criteria.some(({ when }) => when);
  return h(
    "div",
    { class: "stack" },
    sampleCards(criteria, samples.slice(0, pairs ? 2 : 3), { pairs }),
    hasConditions && h("p", { class: "note" }, "Click the answers to bring up the criteria that depend on them."),
    h("p", {}, h("button", { class: "small", onclick: () => showGuidance(criteria, "") }, "Open their guidance")),
  );
}

const editor = new Editor(preview, { asksOfCandidates: true });

// A pair is a ranking of two that allows ties, so choosing pairs brings that question with it.
find('[name="layout"][value="pairs"]').addEventListener("change", () => {
  const rankings = editor.rows.filter(({ kind }) => kind === "ranking");
  if (rankings.some(({ ties }) => ties)) return;
  editor.change(() => {
    if (rankings.length) rankings[0].ties = true;
    else editor.rows.unshift(newRow(preference));
  });
});
