/** In a review: adding the dispute that has just been settled to the guidelines. */

import { afterSettling } from "../editor/disputes.js";
import { api, newKey } from "../lib/api.js";
import { find, h, openDialog, toast } from "../lib/dom.js";

const url = find("#guidelines").dataset.examplesUrl ?? "";

/** @param {string} unit @param {string} name */
function ask(unit, name) {
  const key = newKey();
  const reason = h("textarea", { id: "example-reason", rows: 4, maxlength: 5000, dir: "auto", autofocus: true });
  const fault = h("p", { class: "notice error", role: "alert", hidden: true });

  /** @param {Event} event */
  async function send(event) {
    event.preventDefault();
    try {
      const { version } = await api(url, { key, unit, reason: /** @type {HTMLTextAreaElement} */ (reason).value });
      form.closest("dialog")?.close();
      afterSettling.replaceChildren();
      toast(`The example is in version ${version} of the guidelines.`);
    } catch (error) {
      Object.assign(fault, { textContent: error instanceof Error ? error.message : "", hidden: false });
    }
  }

  const form = h(
    "form",
    { class: "stack", onsubmit: send },
    h("div", { class: "field" }, h("label", { for: "example-reason" }, "Why is this the right answer?"), reason),
    h(
      "p",
      { class: "note" },
      "The example quotes the units, and says what was kept and what was not. It names nobody. ",
      "Those who work on this dialogue see it only afterwards.",
    ),
    fault,
    h("p", {}, h("button", { class: "primary" }, "Add the example")),
  );
  openDialog(`Add unit ${name} to the guidelines`, form);
}

document.addEventListener("dispute-settled", (event) => {
  const { dispute, version, outline } = /** @type {CustomEvent} */ (event).detail;
  const joined = dispute.boundary && !version.keep && dispute.boundary[0].id;
  const target = dispute.boundary ? dispute.row : (dispute.links[0]?.target ?? dispute.row);
  const { id } = outline.row(joined || target).units[0];
  const name = outline.name(id);
  const offer = h("button", { class: "small", onclick: () => ask(id, name) }, `Add unit ${name} to the guidelines…`);
  afterSettling.replaceChildren(offer);
});
