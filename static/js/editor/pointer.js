/** The mouse on the rows: click to select, drag from a source to a target to draw. */

import { toggled } from "../lib/collections.js";
import { toggleFold } from "./navigation.js";

/** @import { Rows } from "./rows.js" */
/** @import { Store } from "./store.js" */

/** @param {EventTarget | null} target */
const idAt = (target) => (target instanceof Element && target.closest(".unit")?.getAttribute("data-id")) || null;

/** @param {Store} store @param {Rows} rows @param {(tab: string) => void} openTab */
export function bindPointer(store, rows, openTab) {
  const { list } = rows;
  /** @type {string | null} */
  let pressed = null;
  let dragged = false;

  /** Going to a row must not scroll it from under the pointer. @param {string} id @param {import("./graph.js").Link} [link] */
  function pick(id, link) {
    store.select(id, link);
    rows.keepStill();
  }

  /** Nor must linking from one. @param {string | null} source */
  function drawFrom(source) {
    store.set({ source, typed: "", notice: null });
    rows.keepStill();
  }

  list.addEventListener("pointerdown", (event) => {
    pressed = event.button === 0 ? idAt(event.target) : null;
    dragged = false;
  });
  list.addEventListener("pointerover", (event) => {
    const id = idAt(event.target);
    if (event.buttons !== 1 || !pressed || !id || store.readOnly || (id === pressed && !dragged)) return;
    if (store.mode !== "links") return;
    dragged = true;
    getSelection()?.removeAllRanges();
    pick(id);
    drawFrom(id === pressed ? null : pressed);
  });
  addEventListener("pointerup", () => {
    pressed = null;
  });

  list.addEventListener("click", ({ target, shiftKey }) => {
    const id = idAt(target);
    if (dragged || !id || !(target instanceof Element)) return;
    // It ends a choice of words.
    if (store.words && id === store.selected && !target.closest(".unit-chips")) return;
    const chip = target.closest(".chip");
    const tag = target.closest(".tag");
    if (tag) {
      store.selectLabel(
        store.outline.labelsOf(id)[[...(tag.parentElement?.querySelectorAll(".tag") ?? [])].indexOf(tag)],
      );
      rows.keepStill();
    } else if (shiftKey && store.scheme.links) {
      getSelection()?.removeAllRanges();
      store.set({ marked: toggled(store.marked, id), notice: null });
    } else if (chip) pick(id, store.shownInto(id)[[...(chip.parentElement?.children ?? [])].indexOf(chip)]);
    else if (target.matches(".opens .unit-fold, .flag.more")) toggleFold(store, id);
    else if (target.matches(".unit-handle") && store.selected && id !== store.selected) drawFrom(id);
    else pick(id);
    if (target.matches(".flag.blank")) store.set({ mode: "labels" });
    if (target.matches(".flag.warning")) openTab("Warnings");
    if (target.matches(".flag.remark")) openTab("Comments");
  });
}
