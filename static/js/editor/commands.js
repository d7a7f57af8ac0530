/** What can be done to the selection. Keys and buttons are both made from these tables. */

import { toggled } from "../lib/collections.js";
import { isUnsettled } from "./graph.js";
import {
  acceptLink,
  addLink,
  awaitsReview,
  deleteLink,
  relabelLink,
  replaceSuggestion,
  reverseLink,
} from "./link-edits.js";
import { openSplitDialog } from "./split-dialog.js";
import { groupUnits, mergeUp, ungroup } from "./unit-edits.js";

/** @import { Binding } from "../lib/keys.js" */
/** @import { Edit, Link } from "./graph.js" */
/** @import { Outline } from "./outline.js" */
/** @import { Store } from "./store.js" */

/** @typedef {Binding & {button: string, run: () => unknown, possible: () => boolean}} Command */

const NO_SELECTION = "Select a unit first: click it, or press ↓.";

/** @param {Store} store The suggestion whose place a link that is drawn now would take. */
export function replaceable({ link, outline, readOnly }) {
  return link && awaitsReview(outline, link) && !readOnly ? link : null;
}

/**
 * A type finishes the link that is being drawn, or else relabels the current one. On a row with no
 * link it draws one from the row above, which is where most links come from.
 * @param {Store} store
 * @param {string} type
 */
export function chooseType(store, type) {
  const { outline, selected, link, source } = store;
  if (!selected) return store.refuse(NO_SELECTION);
  if (store.typed && !source) return store.refuse(`No unit lies at the distance ${store.typed}, so no link was drawn.`);
  if (link && !source) return store.run(() => relabelLink(outline, link, type));
  const suggestion = replaceable(store);
  if (suggestion && source) return store.run(() => replaceSuggestion(outline, suggestion, source, type));
  const from = source ?? outline.rows[outline.at(selected) - 1]?.id;
  if (!from) return store.refuse("There is no unit above this one. For a link from below, type 0 and the distance.");
  return store.run(() => addLink(outline, from, selected, type));
}

/** Digits count rows up to a new link's source, or down after a 0. @param {Store} store @param {string} digit */
export function typeDigit(store, digit) {
  const { outline, selected } = store;
  if (!selected) return void store.refuse(NO_SELECTION);
  const typed = store.typed + digit;
  const row = outline.rows[outline.at(selected) + Number(typed) * (typed.startsWith("0") ? 1 : -1)];
  // The digits stay, or the type that follows would relabel a link that was not meant.
  const notice = row ? null : { text: "There is no unit that far away. Press Esc.", refused: true };
  store.set({ typed, source: row && row.id !== selected ? row.id : null, notice });
}

/**
 * Accepts a suggestion and goes on drawing, so that the new link stands beside it. It reports no
 * success, or the review would move on.
 * @param {Store} store @param {Link} link
 */
function keepBeside(store, link) {
  const { outline, source, typed } = store;
  if (store.run(() => acceptLink(outline, link))) store.set({ source, typed });
}

/** @param {Store} store @returns {Record<"accept" | "reverse" | "remove", Command>} */
export function linkCommands(store) {
  const possible = () => Boolean(store.link) && !store.source;
  const atStake = () => (store.source ? replaceable(store) : null);
  const acceptable = () =>
    Boolean(atStake()) || (possible() && Boolean(store.link && (isUnsettled(store.link) || store.link.bulk)));
  /** @param {(outline: Outline, link: Link) => Edit} edit */
  const onLink = (edit) => () => {
    const { link, outline } = store;
    if (store.source || store.typed) return store.select(store.selected, link);
    return link ? store.run(() => edit(outline, link)) : store.refuse("No link leads to this unit.");
  };
  function accept() {
    const suggestion = atStake();
    return suggestion ? keepBeside(store, suggestion) : onLink(acceptLink)();
  }
  return {
    accept: {
      keys: ["Enter"],
      button: "Accept",
      label: "Accept the suggested link",
      run: accept,
      possible: acceptable,
      when: acceptable,
    },
    reverse: { keys: ["Shift+x"], button: "Reverse", label: "Reverse the link", run: onLink(reverseLink), possible },
    remove: {
      keys: ["Backspace", "Delete"],
      button: "Delete",
      label: "Delete the link",
      run: onLink(deleteLink),
      possible,
    },
  };
}

/** @param {Store} store The rows that grouping would take: those marked, or those from the source to the selection. */
function chosenRows({ outline, marked, source, selected }) {
  if (marked.size || !source) return [...marked, ...(selected ? [selected] : [])];
  const ends = [outline.at(source), outline.at(selected)];
  return outline.rows.slice(Math.min(...ends), Math.max(...ends) + 1).map(({ id }) => id);
}

/** @param {Store} store @returns {Command[]} */
export function unitCommands(store) {
  const row = () => store.outline.row(store.selected);
  const isUnit = () => Boolean(row()?.unit);
  /** @param {(unit: import("./graph.js").Unit) => unknown} act */
  const onUnit = (act) => () => {
    const unit = row()?.unit;
    if (store.readOnly || !unit) store.refuse(store.readOnly ?? NO_SELECTION);
    else act(unit);
  };
  const mark = () => store.selected && store.set({ marked: toggled(store.marked, store.selected), notice: null });
  function group() {
    const ids = chosenRows(store);
    if (new Set(ids).size > 1) store.run(() => groupUnits(store.outline, ids));
    else if (row()?.group) store.run(() => ungroup(store.outline, ids[0]));
    else store.refuse("First mark the other members with Shift+K or Shift+click, or type the distance to the first.");
  }
  return [
    {
      keys: ["Shift+s"],
      button: "Split",
      label: "Split the unit",
      run: onUnit((unit) => openSplitDialog(store, unit)),
      possible: isUnit,
    },
    {
      keys: ["Shift+m"],
      button: "Merge up",
      label: "Merge it into the last unit of its kind",
      run: onUnit((unit) => store.run(() => mergeUp(store.outline, unit, store.messages))),
      possible: isUnit,
    },
    { keys: ["Shift+k"], button: "Mark", label: "Mark it for grouping", run: mark, possible: () => Boolean(row()) },
    {
      keys: ["Shift+g"],
      get button() {
        return row()?.group && chosenRows(store).length === 1 ? "Ungroup" : "Group";
      },
      label: "Group it with the marked units, or up to a typed distance; ungroup",
      run: group,
      possible: () => Boolean(row()),
    },
  ];
}
