/** The guidelines, beside the editor. They are fetched afresh, so a change reaches a page that is open. */

import { api } from "../lib/api.js";
import { find, h } from "../lib/dom.js";
import { bindKeys } from "../lib/keys.js";
import { count } from "../lib/words.js";

/**
 * @typedef {object} Guidelines
 * @property {number} version
 * @property {number} read
 * @property {string} html
 * @property {{html: string}[]} examples
 * @property {number} held_back
 * @property {{version: number, change: string}[]} versions
 */

const button = find("#open-guidelines");
const sheet = find("#guidelines");
const body = find("#guidelines-text");
const urls = sheet.dataset;
let shown = "";

/** @param {string} html From the server's renderer, which lets no HTML through. */
const rendered = (html) => Object.assign(h("div", { class: "markdown", dir: "auto" }), { innerHTML: html });

/** @param {{version: number, read: number}} state */
function announce({ version, read }) {
  button.hidden &&= !version;
  const word = read ? "changed" : "new";
  Object.assign(find(".badge", button), { textContent: word, hidden: read >= version });
  const caution = document.getElementById("guidelines-unread");
  if (caution) caution.hidden = read >= version;
}

/** @param {Guidelines} guidelines */
function show({ version, read, html, examples, held_back, versions }) {
  const state = JSON.stringify([version, held_back]);
  if (state === shown) return; // the reader keeps their place
  shown = state;
  const news = read ? versions.filter((each) => each.version > read) : [];
  const said = news.map((each) => `Version ${each.version}: ${each.change || "The text has changed."}`);
  const parts = [
    said.length > 0 && h("div", { class: "notice" }, ...said.map((line) => h("p", { dir: "auto" }, line))),
    !version && h("p", { class: "muted" }, "This campaign has no guidelines yet."),
    rendered(html),
    examples.length + held_back > 0 && h("h3", {}, "Examples"),
    ...examples.map((each) => rendered(each.html)),
    held_back > 0 &&
      h(
        "p",
        { class: "note" },
        count(held_back, "example is", "examples are"),
        " held back until your work on the dialogue is over.",
      ),
  ];
  body.replaceChildren(h("div", { class: "stack" }, ...parts));
  find("#guidelines-version").textContent = version ? `version ${version}` : "";
}

async function refresh() {
  try {
    /** @type {Guidelines} */
    const guidelines = await api(urls.url ?? "");
    const { version, read } = guidelines;
    if (!sheet.matches(":popover-open")) return announce(guidelines);
    show(guidelines);
    if (read < version) await api(urls.readUrl ?? "", { version });
    announce({ version, read: version });
  } catch (error) {
    const reason = error instanceof Error ? error.message : "";
    if (!shown) body.replaceChildren(h("p", { class: "notice error" }, `${reason} Open this again to retry.`));
  }
}

sheet.addEventListener("toggle", () => sheet.matches(":popover-open") && refresh());
document.getElementById("handover-in")?.addEventListener("toggle", refresh);
document.addEventListener("visibilitychange", () => document.hidden || refresh());
// It stays open while one works, so the browser does not close it by itself.
document.addEventListener("keydown", ({ key }) => key === "Escape" && sheet.togglePopover(false));
bindKeys("Guidelines", [{ keys: ["Shift+i"], label: "Show or hide them", run: () => sheet.togglePopover() }]);
