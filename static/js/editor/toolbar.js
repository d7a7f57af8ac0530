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
  find("#graph-commands").append(undo, redo, fold);
  store.subscribe(() => {
    undo.disabled = !store.done.length;
    redo.disabled = !store.undone.length;
    const folding = allFolded(store) ? "Unfold all" : "Fold all";
    if (fold.firstChild?.textContent !== folding) fold.firstChild?.replaceWith(folding);
  });
  holdUntilSaved(find(".toolbar"), saver, store);
}

/**
 * Make a toolbar's forms and links wait until all is saved, since they act on what the server holds.
 * @param {HTMLElement} toolbar
 * @param {Saver} saver
 * @param {Store} store
 */
function holdUntilSaved(toolbar, saver, store) {
  let released = false;
  /** @param {Event} event @param {() => void} repeat */
  async function hold(event, repeat) {
    if (released) return;
    event.preventDefault();
    event.stopPropagation();
    if (!(await saver.saved()))
      return void store.refuse("First make again, or discard, the changes that were not saved.");
    // A form cannot be submitted while its submit event is still being handled.
    await new Promise((resolve) => setTimeout(resolve));
    for (const input of toolbar.querySelectorAll("input[name=revision]"))
      input.setAttribute("value", String(saver.revision));
    released = true;
    repeat();
    released = false;
  }
  toolbar.addEventListener("submit", (event) => {
    const form = /** @type {HTMLFormElement} */ (event.target);
    if (form.method !== "dialog") hold(event, () => form.requestSubmit(event.submitter));
  });
  toolbar.addEventListener("click", (event) => {
    const link = event.target instanceof Element && event.target.closest("a[href]:not([target])");
    if (link instanceof HTMLElement && saver.waiting.length) hold(event, () => link.click());
  });
}
