/** The boxes of `forms/markdown.html`: a preview by the server's own renderer, and adding a picture. */

import { find } from "./lib/dom.js";
import { postForm } from "./post-form.js";

const TYPING_PAUSE_MS = 300;

/** @param {HTMLElement} box */
function enliven(box) {
  const text = /** @type {HTMLTextAreaElement} */ (find("textarea", box));
  const chooser = /** @type {HTMLInputElement} */ (find("[type=file]", box));
  const preview = find(".markdown", box);
  const toggle = find("[data-preview]", box);
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;

  /** @param {string} name @param {string | File} value */
  async function send(name, value) {
    const body = new FormData();
    body.set(name, value);
    const reply = await postForm(box.dataset.markdown ?? "", body);
    const fault = reply.message ?? reply.fault ?? "";
    box.querySelector("ul.errorlist")?.remove();
    Object.assign(find("[data-fault]", box), { textContent: fault, hidden: !fault });
    return reply;
  }

  async function refresh() {
    const sent = text.value;
    const { html } = await send("text", sent);
    if (html !== undefined && sent === text.value) preview.innerHTML = html;
  }

  /** @param {boolean} isShown */
  function showPreview(isShown) {
    preview.hidden = !isShown;
    toggle.ariaPressed = String(isShown);
    if (isShown) refresh();
  }

  /** @param {File} file */
  async function addPicture(file) {
    const { source } = await send("picture", file);
    if (!source) return;
    // The description is left selected, since it is all that a screen reader has of the picture.
    const description = "What the picture shows";
    const lead = text.selectionEnd ? "\n\n![" : "![";
    const at = text.selectionEnd;
    text.setRangeText(`${lead}${description}](${source})\n\n`, at, at);
    text.focus();
    text.setSelectionRange(at + lead.length, at + lead.length + description.length);
    text.dispatchEvent(new Event("input", { bubbles: true }));
    showPreview(true);
  }

  text.setSelectionRange(text.value.length, text.value.length);
  toggle.addEventListener("click", () => showPreview(Boolean(preview.hidden)));
  find("[data-add-picture]", box).addEventListener("click", () => chooser.click());
  chooser.addEventListener("change", async () => {
    if (chooser.files?.length) await addPicture(chooser.files[0]);
    chooser.value = "";
  });
  text.addEventListener("input", () => {
    clearTimeout(timer);
    if (!preview.hidden) timer = setTimeout(refresh, TYPING_PAUSE_MS);
  });
}

for (const box of document.querySelectorAll("div[data-markdown]")) enliven(/** @type {HTMLElement} */ (box));
