/** Moving about: between rows, along arcs and through episodes. */

import { toggled } from "../lib/collections.js";
import { bindKeys } from "../lib/keys.js";

/** @import { Link } from "./graph.js" */
/** @import { Rows } from "./rows.js" */
/** @import { Store } from "./store.js" */

/** Fold or unfold the episode that holds a row. @param {Store} store @param {string | null} id */
export function toggleFold(store, id) {
  const episode = store.outline.episodeAt(store.outline.at(id));
  if (!episode) return void store.refuse("This unit is in no episode. Narration links mark where episodes start.");
  const head = store.outline.rows[episode[0]].id;
  store.set({ folded: toggled(store.folded, head) });
  store.select(head);
}

/** @param {Store} store */
export function allFolded({ outline: { rows, episodes }, folded }) {
  return episodes.length > 0 && episodes.every((index) => folded.has(rows[index].id));
}

/** @param {Store} store */
export function toggleAllFolds(store) {
  const { rows, episodes } = store.outline;
  if (!episodes.length)
    return void store.refuse("There are no episodes to fold. Narration links mark where they start.");
  const heads = episodes.map((index) => rows[index].id);
  const unfold = allFolded(store);
  const start = store.outline.episodeAt(store.outline.at(store.selected))?.[0];
  store.set({ folded: new Set(unfold ? [] : heads) });
  store.select(unfold || start === undefined ? store.selected : rows[start].id);
}

/** Escape gives up one thing at a time. @param {Store} store */
function stepBack(store) {
  if (store.source || store.typed) store.select(store.selected, store.link);
  else if (store.notice?.refused) store.set({ notice: null });
  else if (store.marked.size) store.set({ marked: new Set() });
  else if (store.filter.size) store.set({ filter: new Set() });
  else store.select(null);
}

/** @param {Store} store @param {Rows} rows */
export function bindNavigation(store, rows) {
  /** @type {Link | null} The arc that was last followed to its source. */
  let followed = null;

  /** Moves the source of the link that is being drawn, if there is one. @param {number} steps */
  function move(steps) {
    const { outline, source, selected } = store;
    const from = outline.at(source ?? selected);
    const shown = source ? rows.shown.filter((index) => index !== outline.at(selected)) : rows.shown;
    const place = shown.findLastIndex((index) => index <= from) + steps;
    const index =
      from < 0 && Number.isFinite(steps) ? rows.onScreen()[0] : shown[Math.max(0, Math.min(shown.length - 1, place))];
    const id = outline.rows[index]?.id ?? null;
    if (source) store.set({ source: id, typed: "" });
    else store.select(id);
  }

  /** @param {number} index Counted round, so that either arrow reaches the last of three. */
  function chooseLink(index) {
    const links = store.shownInto(store.selected);
    if (links.length) store.select(store.selected, links.at(index % links.length));
  }
  const linkNumber = () => (store.link ? store.shownInto(store.selected).indexOf(store.link) : 0);

  function toSource() {
    followed = store.link;
    if (followed) store.select(followed.source);
  }

  function toTarget() {
    const links = store.outline.from(store.selected).filter((link) => store.shows(link));
    const link = links.find((other) => other === followed) ?? links.at(-1);
    if (link) store.select(link.target, link);
  }

  /** @param {boolean} forward */
  function leap(forward) {
    const { outline } = store;
    const at = outline.at(store.selected);
    const filtered = () => outline.rows.flatMap(({ id }, index) => (store.shownInto(id).length ? index : []));
    const stops = store.filter.size ? filtered() : outline.episodes;
    const stop = forward ? stops.find((index) => index > at) : stops.findLast((index) => index < at);
    if (stop !== undefined) store.select(outline.rows[stop].id);
  }

  /** @type {Record<string, number>} */
  const steps = { ArrowUp: -1, ArrowDown: 1, PageUp: -15, PageDown: 15, Home: -Infinity, End: Infinity };
  /** @param {string} key */
  const step = (key) => move(steps[key]);
  const numbered = [..."123456789"].map((digit) => `Shift+${digit}`);
  const when = () => store.mode === "links";
  /** @type {import("../lib/keys.js").Binding[]} */
  const betweenRows = [
    { keys: ["ArrowUp", "ArrowDown"], label: "Previous or next unit", run: step },
    { keys: ["PageUp", "PageDown"], label: "Further", run: step },
    { keys: ["Home", "End"], label: "First or last unit", run: step },
  ];
  /** @type {import("../lib/keys.js").Binding[]} */
  const alongLinks = [
    {
      keys: ["ArrowLeft", "ArrowRight"],
      label: "Another link into this unit",
      run: (key) => chooseLink(linkNumber() + (key === "ArrowLeft" ? -1 : 1)),
      when,
    },
    { keys: numbered, label: "Its first to ninth link", run: (key) => chooseLink(numbered.indexOf(key)), when },
    { keys: ["["], label: "Follow the link to its source", run: toSource },
    { keys: ["]"], label: "Back, or along the longest arc out", run: toTarget },
    { keys: ["{", "}"], label: "Previous or next episode, or filtered link", run: (key) => leap(key === "}") },
    { keys: ["Shift+f"], label: "Fold or unfold this episode", run: () => toggleFold(store, store.selected) },
    { keys: ["Shift+e"], label: "Fold or unfold every episode", run: () => toggleAllFolds(store) },
  ];
  bindKeys("Moving", [
    ...betweenRows,
    ...(store.scheme.links ? alongLinks : []),
    { keys: ["Escape"], label: "Cancel, unfilter, or deselect", run: () => stepBack(store) },
  ]);
}
