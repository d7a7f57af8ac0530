/** Choosing where a unit splits. */

import { isolate, startsRightToLeft } from "../lib/direction.js";
import { h } from "../lib/dom.js";
import { kbd } from "../lib/keys.js";
import { isAction } from "./graph.js";
import { readMove } from "./moves.js";
import { pieces, splitUnit } from "./unit-edits.js";

/** @import { Unit } from "./graph.js" */
/** @import { Store } from "./store.js" */

/** @param {string} spelled */
function showMove(spelled) {
  const { verb, colour, cell } = readMove(spelled);
  return `${verb} ${isolate(colour)} ${cell}`;
}

/** @param {Store} store @param {Unit} unit */
export function openSplitDialog(store, unit) {
  if (store.scheme.focus) return void store.refuse(store.scheme.whyLocked("Units and groups"));
  const parts = pieces(unit);
  const action = isAction(unit);
  const opening = parts.findIndex((part) => part.trim());
  const cuts = parts.flatMap((part, index) => (index > opening && part.trim() ? index : []));
  if (!cuts.length)
    return void store.refuse(`This unit is one ${action ? "move" : "character"}, so it cannot be split.`);
  const words = cuts.filter((index) => !parts[index - 1].trim());
  const coarse = action || !words.length ? cuts : words;
  let cut = coarse.find((index) => !action && /[.,;:!?،؛؟]/.test(parts[index - 2] ?? "")) ?? coarse[0];

  const spans = parts.map((part) => h("span", {}, action ? showMove(part) : part));
  const text = h("p", { class: action ? "splitter moves" : "splitter", dir: "auto", tabindex: 0 }, spans);
  const spoken = h("p", { class: "unseen", role: "status" });
  /** @param {number | undefined} next */
  function moveTo(next) {
    cut = next ?? cut;
    for (const [index, span] of spans.entries())
      span.className = index === cut ? "cut after" : index > cut ? "after" : "";
    // The mark goes on the side from which that character is read. Digits are read from the left.
    const ahead = parts.slice(cut).join("");
    spans[cut].classList.toggle("rtl", !/^\p{N}/u.test(ahead) && startsRightToLeft(ahead));
    spans[cut].scrollIntoView({ block: "nearest" });
    spoken.textContent = `Before ${parts.slice(cut, cut + (action ? 1 : 20)).join("")}`;
  }
  function split() {
    close();
    store.run(() => splitUnit(store.outline, unit, cut, store.messages));
  }
  for (const [index, span] of spans.entries()) {
    span.addEventListener("click", ({ shiftKey }) => moveTo((shiftKey ? cuts : coarse).findLast((at) => at <= index)));
  }
  text.addEventListener("dblclick", split);
  const [onward, back] = startsRightToLeft(unit.text) ? ["ArrowLeft", "ArrowRight"] : ["ArrowRight", "ArrowLeft"];
  text.addEventListener("keydown", (event) => {
    const stops = event.shiftKey ? cuts : coarse;
    if ([onward, "ArrowDown"].includes(event.key)) moveTo(stops.find((at) => at > cut));
    else if ([back, "ArrowUp"].includes(event.key)) moveTo(stops.findLast((at) => at < cut));
    else if (event.key === "Enter") split();
    else return;
    event.preventDefault();
  });
  const hint = action
    ? " or a click moves the cut."
    : " or a click moves the cut by words, and with Shift by characters.";
  // Not modal, because making every row inert and back takes longer than all the rest of an edit.
  const title = `Split unit ${store.outline.name(unit.id)}`;
  const away = new AbortController();
  function close() {
    away.abort();
    dialog.remove();
  }
  const dialog = h(
    "dialog",
    { class: "stack split", "aria-label": title, open: true },
    h(
      "div",
      { class: "row" },
      h("h2", {}, title),
      h("button", { class: "quiet push", onclick: close }, "Cancel", kbd("Escape")),
    ),
    text,
    spoken,
    h(
      "div",
      { class: "row" },
      h("p", { class: "note" }, kbd("ArrowLeft"), " ", kbd("ArrowRight"), hint),
      h("button", { class: "primary push", onclick: split }, "Split here", kbd("Enter")),
    ),
  );
  document.body.append(dialog);
  /** @param {Event} event */
  const leave = ({ target }) => target instanceof Node && !dialog.contains(target) && close();
  for (const type of ["pointerdown", "focusin"]) addEventListener(type, leave, { signal: away.signal });
  addEventListener("keydown", ({ key }) => key === "Escape" && close(), { signal: away.signal });
  text.focus();
  moveTo(cut);
}
