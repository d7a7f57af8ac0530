/** The editor's page. Other scripts extend it through what this module exports. */

import { find, pageData } from "../lib/dom.js";
import { bindKeys } from "../lib/keys.js";
import { Arcs } from "./arcs.js";
import { keyButton } from "./chips.js";
import { linkCommands, typeDigit, unitCommands } from "./commands.js";
import { Comments } from "./comments.js";
import { showFarEnds } from "./far-ends.js";
import { History } from "./history.js";
import { allFolded, bindNavigation, toggleAllFolds } from "./navigation.js";
import { createOverview } from "./overview.js";
import { Palette } from "./palette.js";
import { Panel } from "./panel.js";
import { bindPointer } from "./pointer.js";
import { Review } from "./review.js";
import { Rows } from "./rows.js";
import { holdUntilSaved, Saver } from "./saver.js";
import { Store } from "./store.js";
import { suggestAgain } from "./suggestions.js";
import { typesTab } from "./types-tab.js";
import { unitTab } from "./unit-tab.js";
import { Warnings } from "./warnings.js";

const page = pageData("editor-data");

export const store = new Store(page.state.graph, page.relations, page.messages);
store.set({ readOnly: page.state.read_only });
export const saver = new Saver(store, page.state.revision, page.urls, page.storage);
export const saved = () => saver.saved();
export const panel = new Panel(find("#panel"), store);

const warnings = new Warnings(store);
const comments = new Comments(store, saver, page);
const rows = new Rows(find("#rows"), store, {
  warnings: (id) => warnings.at(id),
  comments: (id) => comments.counts.get(id) ?? 0,
  version: () => comments.counts,
});
const arcs = new Arcs(store, rows);
const showOverview = createOverview(find("#overview"), store, rows);
const onLink = Object.values(linkCommands(store));
const onUnit = unitCommands(store);

bindKeys("Editing", [
  {
    keys: [..."1234567890"],
    label: "Rows up to a new link's source; down after 0",
    run: (digit) => typeDigit(store, digit),
  },
  ...onLink,
  ...onUnit,
  { keys: ["Mod+z"], label: "Undo", run: () => store.undo() },
  { keys: ["Mod+y", "Mod+Shift+z"], label: "Redo", run: () => store.redo() },
]);
bindNavigation(store, rows);

panel.add(unitTab(store, onUnit, (id) => warnings.at(id)));
const review = new Review(store, panel, page.alternatives);
panel.add(warnings.tab());
panel.add(comments.tab());
panel.add(typesTab(store, page.relationsUrl));
new History(store, panel, saver, page.urls.revisions);
new Palette(store, onLink, review);
if (page.suggestionsUrl) suggestAgain(store, saver, review, page.suggestionsUrl);

let drawnAt = 0;

/** What depends on which rows are on screen. */
function showScreen() {
  drawnAt = rows.scroller.scrollTop;
  const [first, last] = rows.onScreen();
  arcs.render(first, last);
  showFarEnds(store, rows, first, last);
  showOverview(first, last);
  rows.showDistances(first, last);
}

const undo = keyButton("Undo", "Mod+z", () => store.undo());
const redo = keyButton("Redo", "Mod+y", () => store.redo());
const fold = keyButton("Fold all", "Shift+e", () => toggleAllFolds(store));
find("#graph-commands").append(undo, redo, fold);
store.subscribe(() => {
  undo.disabled = !store.done.length;
  redo.disabled = !store.undone.length;
  const folding = allFolded(store) ? "Unfold all" : "Fold all";
  if (fold.firstChild?.textContent !== folding) fold.firstChild?.replaceWith(folding);
  rows.render();
  showScreen();
});
rows.scroller.addEventListener("scroll", () => rows.scroller.scrollTop !== drawnAt && showScreen(), { passive: true });
const resized = new ResizeObserver(() => {
  rows.holdPlace();
  showScreen();
});
resized.observe(rows.scroller);
// A rebuilt row takes its true height only at the next layout, and the list as a whole may end up no different.
let measured = /** @type {unknown} */ (null);
store.subscribe(() => {
  if (measured === store.outline) return;
  measured = store.outline;
  resized.unobserve(rows.list);
  resized.observe(rows.list);
});

bindPointer(store, rows, (tab) => panel.open(tab, true));
holdUntilSaved(find(".toolbar"), saver, store);

// The address names the selected unit, so a reload or a shared link lands on it.
/** @param {string} address */
const goTo = (address) => store.select(new URLSearchParams(new URL(address).hash.slice(1)).get("unit"));
let rewrite = 0;
goTo(location.href);
addEventListener("hashchange", ({ newURL }) => goTo(newURL));
store.subscribe(() => {
  clearTimeout(rewrite);
  const { selected: unit } = store;
  if (unit) rewrite = setTimeout(() => history.replaceState(null, "", `#${new URLSearchParams({ unit })}`), 150);
});

const world = document.getElementById("viewer");
if (world) {
  import("./world.js").then(
    ({ followSelection }) => followSelection(world, store, page.urls.scene),
    () => world.replaceChildren("The replay could not be loaded. Reload the page to try again."),
  );
}
