/** The toolbar: undo, redo and folding, and keeping its forms and links behind the outbox. */

import { find } from "../lib/dom.js";
import { allFolded, toggleAllFolds } from "./navigation.js";
import { keyButton } from "./widgets.js";

/** @import { Saver } from "./saver.js" */
/** @import { Store } from "./store.js" */

/** @param {Store} store @param {Saver} saver */
export function bindToolbar(store, saver) {
  const undo = keyButton("Undo", "Mod+z", () => store.undo());
  const redo = keyButton("Redo", "Mod+y", () => store.redo());
  const fold = keyButton("Fold all", "Shift+e", () => toggleAllFolds(store));
  find("#graph-commands").append(undo, redo, store.scheme.links ? fold : "");
  store.subscribe(() => {
    undo.disabled = !store.done.length;
    redo.disabled = !store.undone.length;
    const folding = allFolded(store) ? "Unfold all" : "Fold all";
    if (fold.firstChild?.textContent !== folding) fold.firstChild?.replaceWith(folding);
  });
  holdUntilSaved(find(".toolbar"), saver, store);
}

/**
 * Why the toolbar cannot act on the saved graph, once the server has all that any tab has made of it.
 * @param {Saver} saver
 */
async function objection(saver) {
  const { replacements } = saver;
  await saver.catchUp();
  if (saver.outbox.refused.length) return "First make again, or discard, the changes that are listed above.";
  if (saver.replacements > replacements) return "The graph had been changed elsewhere. Look at it, and then try again.";
  return null;
}

/**
 * Make a toolbar's forms and links wait until all is saved, since they act on what the server holds.
 * @param {HTMLElement} toolbar
 * @param {Saver} saver
 * @param {Store} store
 */
function holdUntilSaved(toolbar, saver, store) {
  let released = false;
  let latest = 0;
  /** @param {Event} event @param {HTMLElement} control @param {() => void} repeat */
  async function hold(event, control, repeat) {
    if (released) return;
    event.preventDefault();
    event.stopPropagation();
    latest += 1;
    const turn = latest;
    const lastEdit = store.done.at(-1);
    store.set({ notice: { text: "Waiting until everything is saved…" } });
    const reason = await objection(saver);
    // A form cannot be submitted while its submit event is still being handled.
    await new Promise((resolve) => setTimeout(resolve));
    if (turn !== latest) return;
    const popover = control.closest("[popover]");
    if (reason) {
      if (popover instanceof HTMLElement) popover.togglePopover(false);
      return void store.refuse(reason);
    }
    store.set({ notice: null });
    // Without a network the wait can be long, and whoever has gone back to work no longer means it.
    if (popover?.matches(":not(:popover-open)") || store.done.at(-1) !== lastEdit) return;
    for (const input of toolbar.querySelectorAll("input[name=revision]"))
      input.setAttribute("value", String(saver.revision));
    released = true;
    repeat();
    released = false;
  }
  toolbar.addEventListener("submit", (event) => {
    const form = /** @type {HTMLFormElement} */ (event.target);
    if (form.method === "dialog") return;
    saver.isSealed = true;
    hold(event, form, () => form.requestSubmit(event.submitter));
  });
  toolbar.addEventListener("click", (event) => {
    const link = event.target instanceof Element && event.target.closest("a[href]:not([target])");
    if (link instanceof HTMLElement && saver.outbox.waiting.length) hold(event, link, () => link.click());
  });
}
