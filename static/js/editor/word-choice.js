/** Choosing words in the selected row, with the judging screen's marker in the place of the row's text. */

import { Marker } from "../judge/marker.js";
import { bindKeys } from "../lib/keys.js";
import { spansIn } from "./tags.js";

/** @import { Rows } from "./rows.js" */
/** @import { Store } from "./store.js" */

const DRAG_PIXELS = 5;

/** @param {Store} store @param {Rows} rows Call it after the rows have subscribed, as it changes what they draw. */
export function chooseWords(store, rows) {
  /** @type {{id: string, marker: Marker} | null} */
  let marking = null;
  /** What the marker has displaced. @type {{holder: Element, text: ChildNode[]} | null} */
  let displaced = null;

  /** @param {string | null} id */
  const isMarkable = (id) =>
    store.mode === "labels" && !store.readOnly && store.outline.questions(id).some(({ kind }) => kind === "spans");

  /** @param {string} id */
  function markerFor(id) {
    const text = store.outline.text(id);
    if (marking?.id === id && marking.marker.text === text) return marking.marker;
    const marker = new Marker(text, () => store.set({ words: marker.choice, label: null, notice: null }));
    marker.isOn = true;
    marking = { id, marker };
    return marker;
  }

  function show() {
    const { outline, selected, label } = store;
    const marker = selected && isMarkable(selected) ? markerFor(selected) : null;
    const holder = rows.element(outline.at(selected))?.querySelector(".unit-text");
    if (!marker || marker.element.parentNode !== holder) {
      displaced?.holder.replaceChildren(...displaced.text);
      displaced = marker && holder ? { holder, text: [...holder.childNodes] } : null;
      if (marker) holder?.replaceChildren(marker.element);
    }
    if (!store.words) marker?.clear();
    marker?.paint(spansIn(outline, selected));
    for (const piece of marker?.element.children ?? []) {
      const at = Number(piece.getAttribute("data-start"));
      piece.classList.toggle("current", Boolean(label?.words && at >= label.words[0] && at < label.words[1]));
    }
  }
  store.subscribe(show);

  // A click on another row only selects it, but a drag along its words marks them at once.
  /** @type {{id: string, x: number, y: number} | null} */
  let pressed = null;
  rows.list.addEventListener("pointerdown", ({ target, pointerType, button, clientX: x, clientY: y }) => {
    const id = target instanceof Element && target.closest(".unit-text")?.parentElement?.dataset.id;
    const isStart = id && id !== store.selected && pointerType === "mouse" && button === 0 && isMarkable(id);
    pressed = isStart ? { id, x, y } : null;
  });
  rows.list.addEventListener("pointermove", ({ buttons, clientX, clientY }) => {
    if (!pressed || buttons !== 1 || Math.hypot(clientX - pressed.x, clientY - pressed.y) < DRAG_PIXELS) return;
    const { id, x, y } = pressed;
    pressed = null;
    getSelection()?.removeAllRanges();
    store.select(id);
    rows.keepStill();
    show();
    const again = { bubbles: true, pointerType: "mouse" };
    document.elementFromPoint(x, y)?.dispatchEvent(new PointerEvent("pointerdown", again));
    document.elementFromPoint(clientX, clientY)?.dispatchEvent(new PointerEvent("pointerover", again));
  });

  /** @param {string} key */
  function step(key) {
    if (store.selected) markerFor(store.selected).step(key.endsWith("Left") ? -1 : 1, key.startsWith("Shift"));
  }
  const isChoosing = () => Boolean(store.words);
  bindKeys("Marking words", [
    { keys: ["ArrowLeft", "ArrowRight"], label: "Choose a word", run: step, when: () => isMarkable(store.selected) },
    {
      keys: ["Shift+ArrowLeft", "Shift+ArrowRight"],
      label: "Then more words, or fewer",
      run: step,
      when: isChoosing,
      outranks: true,
    },
    {
      keys: ["Escape"],
      label: "Choose no words, and no span",
      run: () => store.set({ words: null, label: null, notice: null }),
      when: () => isChoosing() || Boolean(store.label?.words),
    },
  ]);
}
