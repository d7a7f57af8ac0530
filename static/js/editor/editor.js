/** The editor's page. Other scripts extend it through what this module exports. */

import { followAddress, showInAddress } from "../lib/address.js";
import { find, pageData } from "../lib/dom.js";
import { bindKeys } from "../lib/keys.js";
import { sendUnsent } from "../lib/unsent.js";
import { wearColours } from "../viewer/paints.js";
import { linkCommands, typeDigit, unitCommands } from "./commands.js";
import { Comments } from "./comments.js";
import { History } from "./history.js";
import { startLabelling } from "./labelling.js";
import { bindNavigation } from "./navigation.js";
import { Palette } from "./palette.js";
import { Panel } from "./panel.js";
import { bindPointer } from "./pointer.js";
import { Review } from "./review.js";
import { Rows } from "./rows.js";
import { Saver } from "./saver.js";
import { Scheme } from "./scheme.js";
import { drawSheet } from "./sheet.js";
import { Store } from "./store.js";
import { suggestAgain } from "./suggestions.js";
import { bindToolbar } from "./toolbar.js";
import { typesTab } from "./types-tab.js";
import { unitTab } from "./unit-tab.js";
import { Warnings } from "./warnings.js";

const page = pageData("editor-data");

const scheme = new Scheme(page.scheme, page.roles);
export const store = new Store(page.state.graph, page.relations, page.messages, scheme);
store.set({ readOnly: page.state.read_only });
const saver = new Saver(store, page);
export const panel = new Panel(find("#panel"), store);

const warnings = new Warnings(store);
const comments = new Comments(store, saver.outbox, page);
/** @type {import("./rows.js").Flags} */
const flags = {
  warnings: (id) => warnings.at(id),
  comments: (id) => comments.counts.get(id) ?? 0,
  version: () => comments.counts,
};
if (page.arena) wearColours(page.arena);
const rows = new Rows(find("#rows"), store, flags, page.architects);
const onLink = Object.values(linkCommands(store));
const onUnit = unitCommands(store).filter(({ button }) => scheme.links || !["Mark", "Group"].includes(button));

/** @type {import("../lib/keys.js").Binding[]} */
const linkKeys = [
  {
    keys: [..."1234567890"],
    label: "Rows up to a new link's source; down after 0",
    run: (digit) => typeDigit(store, digit),
  },
  ...onLink,
];
bindKeys("Editing", [
  ...(scheme.links ? linkKeys : []).map(({ when, ...binding }) => ({
    ...binding,
    when: () => store.mode === "links" && (when?.() ?? true),
  })),
  ...onUnit,
  { keys: ["Mod+z"], label: "Undo", run: () => store.undo() },
  { keys: ["Mod+y", "Mod+Shift+z"], label: "Redo", run: () => store.redo() },
]);
bindNavigation(store, rows);

/** @type {import("./label-tab.js").LabelTab | null} */
let labels = null;
panel.add(
  unitTab(
    store,
    onUnit,
    (id) => warnings.at(id),
    () => labels?.render() ?? [],
  ),
);
const review = scheme.asksLinks ? new Review(store, panel, page.alternatives) : null;
if (scheme.asksLinks) panel.add(warnings.tab());
panel.add(comments.tab());
if (scheme.links) panel.add(typesTab(store, page.relationsUrl));
new History(store, panel, saver.outbox, page.urls.revisions);
new Palette(store, onLink, review, panel);
if (review && page.suggestionsUrl) suggestAgain(store, saver, review, page.suggestionsUrl);

drawSheet(store, rows);
if (scheme.criteria.length) labels = startLabelling(store, rows, panel, page.storage);
bindPointer(store, rows, (tab) => panel.open(tab, true));
bindToolbar(store, saver);
followAddress("unit", (id) => store.select(id));
store.subscribe(() => showInAddress("unit", store.selected));
sendUnsent();

const world = document.getElementById("viewer");
if (world) {
  import("./world.js").then(
    ({ followSelection }) => followSelection(world, store, page.urls.scene),
    () => world.replaceChildren("The replay could not be loaded. Reload the page to try again."),
  );
}
