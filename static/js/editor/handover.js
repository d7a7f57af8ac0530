/** Submitting and approving: the key for it, and what is still loose in the graph. */

import { find } from "../lib/dom.js";
import { bindKeys, kbd } from "../lib/keys.js";
import { count } from "../lib/words.js";
import { findDisputes } from "./dispute-edits.js";
import { store } from "./editor.js";
import { confidentLabels } from "./label-edits.js";
import { unanswered } from "./tags.js";

function showLooseEnds() {
  const { outline } = store;
  const disputes = findDisputes(outline).length;
  const { scheme } = outline;
  const links = outline.graph.links.filter((link) => link.origin === "suggested" && !scheme.locksLink(link));
  const suggested = links.length + confidentLabels(outline, 0).length;
  const blank = outline.rows.filter(({ id }) => unanswered(outline, id).length).length;
  const unlinked = outline.rows.slice(1).filter(({ id }) => !outline.into(id).length && !outline.holders(id).length);
  const lines = [
    disputes && count(disputes, "dispute must be settled first.", "disputes must be settled first."),
    blank && count(blank, "unit must be labelled first.", "units must be labelled first."),
    suggested &&
      count(suggested, "suggestion goes in as it is, unreviewed.", "suggestions go in as they are, unreviewed."),
    !disputes &&
      scheme.links &&
      !scheme.focus &&
      unlinked.length &&
      count(unlinked.length, "unit has no parent.", "units have no parent."),
  ].filter(Boolean);
  Object.assign(find("#loose-ends"), { textContent: lines.join(" "), hidden: !lines.length });
  find("#hand-in-now").toggleAttribute("disabled", disputes + blank > 0);
}

const button = document.getElementById("hand-in");
if (button) {
  const label = button.textContent ?? "";
  button.append(kbd("Mod+Enter"));
  button.removeAttribute("disabled"); // until now, nothing would have waited for unsaved edits
  find("#handover-in").addEventListener("beforetoggle", showLooseEnds);
  bindKeys("Campaign", [{ keys: ["Mod+Enter"], label, run: () => button.click() }]);
}

// While a form is open its keys are its own, or Enter would also accept the selected link.
for (const form of document.querySelectorAll("form.handover")) {
  form.addEventListener("keydown", (event) => event.stopPropagation());
}

// Someone whose graph has come back reads why before anything else.
if (document.querySelector("#handover-notes[data-returned]")) find("#handover-notes").showPopover();
