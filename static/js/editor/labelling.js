/** Labels in the editor: their keys, their part of the palette, and the switch between them and links. */

import { find, h } from "../lib/dom.js";
import { bindKeys, kbd } from "../lib/keys.js";
import { OPTION_KEYS } from "./label-flow.js";
import { LabelPalette } from "./label-palette.js";
import { LabelTab } from "./label-tab.js";
import { Labeller } from "./labeller.js";
import { chooseWords } from "./word-choice.js";

/** @import { Panel } from "./panel.js" */
/** @import { Rows } from "./rows.js" */
/** @import { Store } from "./store.js" */

const MODES = /** @type {const} */ ({ links: "Links", labels: "Labels" });
const LINK_TABS = ["Review", "Warnings", "Types"];

/** @param {Store} store @param {Panel} panel @param {string} memory Where this tab keeps the mode across a reload. */
function offerModes(store, panel, memory) {
  /** @param {Store["mode"]} mode */
  function enter(mode) {
    store.set({ mode, notice: null, filter: new Set() });
    store.select(store.selected);
  }
  const modes = /** @type {Store["mode"][]} */ (Object.keys(MODES));
  const buttons = modes.map((mode) => h("button", { class: "small", onclick: () => enter(mode) }, MODES[mode]));
  find("#modes").append(h("span", { role: "group", "aria-label": "What the keys act on" }, buttons), kbd("Shift+q"));
  store.set({ mode: modes.find((mode) => mode === sessionStorage.getItem(memory)) ?? store.mode });
  let shown = "";
  store.subscribe(() => {
    if (shown === store.mode) return;
    shown = store.mode;
    sessionStorage.setItem(memory, shown);
    for (const [index, mode] of modes.entries()) buttons[index].ariaPressed = String(mode === shown);
    if (shown === "labels" && LINK_TABS.includes(panel.current)) panel.open("Unit", true);
  });
  const run = () => enter(store.mode === "links" ? "labels" : "links");
  bindKeys("Links or labels", [{ keys: ["Shift+q"], label: "Switch the keys between links and labels", run }]);
}

/** @param {Store} store @param {Labeller} labeller @param {LabelTab} tab */
function bindLabelKeys(store, labeller, tab) {
  const { scheme } = store;
  const hasSpans = scheme.criteria.some(({ kind }) => kind === "spans");
  const most = Math.max(...scheme.asked.map(({ options = [] }) => options.length), 0);
  const forward = ["]", ...(hasSpans ? [] : ["ArrowRight"])];
  const bindings = [
    {
      keys: OPTION_KEYS,
      listed: most > 10 ? ["digits", "letters"] : ["digits"],
      label: "Give the answer that shows this key, and go on",
      run: (/** @type {string} */ key) => labeller.press(key),
      once: true,
    },
    {
      keys: ["Enter"],
      label: "Accept what is suggested or chosen, and go on",
      run: () => labeller.confirm(true),
      once: true,
    },
    { keys: ["Backspace", "Delete"], label: "Delete the answer or the span", run: () => labeller.clear() },
    { keys: ["Shift+n"], label: "The next unit to label", run: () => labeller.next() },
    { keys: ["Shift+a"], label: "Accept all labels above the confidence", run: () => tab.acceptAll() },
    {
      keys: ["[", ...(hasSpans ? [] : ["ArrowLeft"]), ...forward],
      label: "Previous or next question",
      run: (/** @type {string} */ key) => labeller.stepQuestion(forward.includes(key) ? 1 : -1),
      isOffered: () => scheme.asked.length > 1,
    },
    hasSpans && {
      keys: ["{", "}"],
      label: "Previous or next span",
      run: (/** @type {string} */ key) => labeller.stepSpan(key === "}"),
    },
  ];
  const when = () => store.mode === "labels";
  bindKeys(
    "Labelling",
    bindings.flatMap((binding) => (binding ? { ...binding, when } : [])),
  );
}

/**
 * @param {Store} store
 * @param {Rows} rows
 * @param {Panel} panel
 * @param {string} storage The name of this person's work on this graph.
 * @returns {LabelTab} What the Unit tab shows of labels.
 */
export function startLabelling(store, rows, panel, storage) {
  const labeller = new Labeller(store);
  const tab = new LabelTab(store, labeller);
  if (store.scheme.links) offerModes(store, panel, `${storage}:mode`);
  bindLabelKeys(store, labeller, tab);
  if (store.scheme.asked.some(({ kind }) => kind === "spans")) chooseWords(store, rows);
  new LabelPalette(store, labeller, panel);
  return tab;
}
