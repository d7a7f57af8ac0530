/** The reviewer's tab: where the annotators differ, one dispute at a time, each settled with one key. */

import { h, pageData } from "../lib/dom.js";
import { bindKeys, kbd } from "../lib/keys.js";
import { chip, quote } from "./chips.js";
import { findDisputes, settle, versionOf } from "./dispute-edits.js";
import { panel, store } from "./editor.js";
import { wordsIn } from "./label-edits.js";
import { tag } from "./tags.js";
import { keyButton } from "./widgets.js";

/** @import { Dispute, Version } from "./dispute-edits.js" */
/** @import { Outline } from "./outline.js" */

const NAME = "Disputes";
/** The side that speaks for decisions made before a graph was returned (`annotator.sdrt.carrying`). */
const EARLIER = "earlier review";
const MOST_KEYS = 9;
/** @type {string[]} A side's place here is its key in every dispute. */
const sides = pageData("review-annotators");

/** Other scripts can put here what is to be done with the dispute that `dispute-settled` last told of. */
export const afterSettling = h("div");

/** @type {WeakMap<Outline, Dispute[]>} */
const known = new WeakMap();
let wasOpen = false;

function disputes() {
  const found = known.get(store.outline) ?? findDisputes(store.outline);
  known.set(store.outline, found);
  return found;
}

/** The dispute at the selection: the one that holds the selected link or label, or else the row's first. */
function current() {
  if (panel.current !== NAME || store.source || store.typed || store.words || store.cursor) return undefined;
  const { link, label, selected } = store;
  const here = disputes().filter(({ row }) => row === selected);
  const holder = link && disputes().find(({ links }) => links.includes(link));
  if (holder && holder.row !== selected) return holder; // a backward link is shown on the earlier row
  const own = label && here.find(({ labels }) => labels?.includes(label));
  // The digits go on labelling a span that is not in dispute, such as one that the reviewer has just marked.
  if (label?.words && !own) return undefined;
  return here.find(({ boundary }) => boundary) ?? holder ?? own ?? here[0];
}

/** @param {Dispute | undefined} dispute */
function goTo(dispute) {
  if (!dispute) return;
  const { row, links, labels, boundary } = dispute;
  if (labels) return store.selectLabel(labels[0]);
  const link = links.find(({ target }) => target === row) ?? (boundary ? undefined : links[0]);
  store.select(link?.target ?? row, link);
}

/** The first one at or below a row, or else the first of all. @param {number} index */
const from = (index) => disputes().find(({ row }) => store.outline.at(row) >= index) ?? disputes()[0];

/** The first press goes to the nearest dispute, and later ones skip. */
function next() {
  const [all, dispute] = [disputes(), wasOpen ? current() : undefined];
  if (!dispute) goTo(from(store.outline.at(store.selected)));
  else if (dispute.boundary)
    goTo(from(store.outline.at(dispute.row) + 1)); // its row's links depend on it
  else goTo(all[(all.indexOf(dispute) + 1) % all.length]);
}

/** @param {(dispute: Dispute) => Version} choose @param {string} how */
function decide(choose, how) {
  const dispute = current();
  if (!dispute) return;
  const version = choose(dispute);
  const joined = dispute.boundary && !version.keep;
  const { outline } = store;
  const before = dispute.boundary?.[0].id ?? null;
  const hasWaited = outline.labelsOf(before).some(({ origin }) => origin === "disputed");
  const stays = joined || hasWaited ? before : dispute.row;
  if (!store.run(() => settle(outline, dispute, version, how, store.messages))) return;
  document.dispatchEvent(new CustomEvent("dispute-settled", { detail: { dispute, version, outline } }));
  goTo(from(store.outline.at(stays)));
}

/** The earlier review has a say if it is named, or if nobody else disagrees. @param {Dispute} dispute */
function sidesIn({ links, labels = [], boundary, group }) {
  const annotators = sides.filter((name) => name !== EARLIER);
  const named = [boundary?.[1].cut_by, group?.drawn_by, ...[...links, ...labels].map((each) => each.drawn_by)];
  const hasSay = named.some((names) => names?.includes(EARLIER) || annotators.every((name) => names?.includes(name)));
  return hasSay ? sides : annotators;
}

/** @param {string} name */
function side(name) {
  const dispute = current();
  if (dispute && sidesIn(dispute).includes(name)) decide(() => versionOf(dispute, name), `as ${name} has it`);
}

const keepAll = () => decide(({ links, labels }) => ({ links, labels, keep: true }), "keeping everything");
const keepNone = () => decide(() => ({ links: [], keep: false }), "keeping nothing");

/** @param {Dispute} dispute @param {string} name @param {number} index */
function option(dispute, name, index) {
  const { links, labels = [], keep } = versionOf(dispute, name);
  const lines = links.map((link) =>
    h("span", {}, chip(store, link), quote(store, link.target === dispute.row ? link.source : link.target)),
  );
  for (const label of labels) {
    const words = label.words && h("bdi", { class: "quote" }, wordsIn(store.outline, label));
    lines.push(h("span", {}, tag(store.outline, { ...label, drawn_by: [] }), words));
  }
  if ([...links, ...labels].some(({ unreviewed }) => unreviewed))
    lines.push(h("span", { class: "muted" }, "With a suggestion that was left unreviewed"));
  if (dispute.boundary) lines.unshift(h("span", {}, keep ? "Two units" : "One unit"));
  if (dispute.group) lines.push(h("span", {}, keep ? "A group" : "No group"));
  const nothing = h("span", { class: "muted" }, dispute.labels ? "No such label" : "No such link");
  return h(
    "button",
    { class: "entry version", disabled: Boolean(store.readOnly), onclick: () => side(name) },
    index < MOST_KEYS ? kbd(String(index + 1)) : h("span", {}),
    h("b", { title: name }, name),
    h("span", { class: "version-lines" }, lines.length ? lines : nothing),
  );
}

function render() {
  const [all, dispute] = [disputes(), current()];
  if (!all.length) {
    const step = store.readOnly ? "" : " Read the graph through, correct what everyone got wrong, and approve it.";
    return [h("p", { class: "note" }, `No dispute is left.${step}`)];
  }
  const skip = keyButton(dispute ? "Skip" : "Next dispute", "Shift+d", next);
  const agreed = store.scheme.asked.length ? "What everyone agreed on is" : "Links that everyone drew are";
  if (!dispute) return [h("p", { class: "note" }, `${agreed} merged already.`), h("p", {}, skip)];
  const { row, links, labels = [], boundary, group } = dispute;
  const whose = labels[0] ? `${store.scheme.criterion(labels[0].criterion).label}: whose answer?` : "Whose link?";
  const question = boundary ? "One unit or two?" : group ? "A group or not?" : whose;
  const canKeepAll = links.length > 1 || (labels.length > 1 && !store.scheme.isSole(labels[0]));
  const others = [
    keyButton("Keep none", "0", keepNone, !store.readOnly),
    canKeepAll && keyButton("Keep all", "Shift+a", keepAll, !store.readOnly),
  ];
  return [
    h("p", { class: "note" }, `${question} ${all.length} to settle.`),
    boundary && h("p", {}, quote(store, boundary[0].id)),
    h("p", {}, quote(store, row)),
    sidesIn(dispute).includes(EARLIER) &&
      h("p", { class: "note" }, "What came back after the return goes against a decision of the earlier review."),
    h(
      "div",
      { class: "versions" },
      sidesIn(dispute).map((name, index) => option(dispute, name, index)),
    ),
    h("div", { class: "row tight" }, !boundary && !group && others, skip),
    labels.some(({ blocks }) => blocks?.length) &&
      h("p", { class: "note" }, "Click a span's label on its row, or press { and }, to see its blocks."),
  ];
}

// It is there even with nothing to settle, since restoring an old revision brings disputes back.
if (sides.length > 1) {
  const when = () => Boolean(current());
  const hint = () => {
    const otherwise = store.mode === "links" ? "draw links" : "answer yourself";
    return current() && `A digit sides with that annotator. Shift+U leaves the disputes, to ${otherwise}.`;
  };
  panel.add({
    name: NAME,
    key: "Shift+d",
    count: () => disputes().length,
    hint,
    takesDigits: when,
    render: () => [...render(), afterSettling.hasChildNodes() && afterSettling],
    onOpen: next,
  });
  store.subscribe(() => {
    wasOpen = panel.current === NAME;
  });
  const keys = sides.slice(0, MOST_KEYS).map((_, index) => String(index + 1));
  bindKeys("Settling disputes", [
    { keys, label: "Side with that annotator, and go on", run: (key) => side(sides[Number(key) - 1]), when },
    { keys: ["0"], label: "Keep none of them, and go on", run: keepNone, when },
    { keys: ["Shift+a"], label: "Keep all of them, and go on", run: keepAll, when },
  ]);
  if (disputes().length) panel.open(NAME, store.selected !== null);
}
