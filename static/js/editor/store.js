/** The editor's state. Every change to the graph passes through `apply`, and views follow by `subscribe`. */

import { findCycle } from "./cycles.js";
import { applyPatch, invert, isEmpty, labelKey, labelsAlone, linkKey, Refusal } from "./graph.js";
import { Outline } from "./outline.js";
import { Scheme } from "./scheme.js";

/** @import { Stretch } from "../judge/spans.js" */
/** @import { Block } from "../viewer/scene.js" */
/** @import { Edit, Graph, Label, Link, Patch } from "./graph.js" */

/**
 * @typedef {object} Relation
 * @property {string} name
 * @property {string} label
 * @property {string} key
 * @property {string} colour
 * @property {string} [guidance]
 * @property {[string, string] | null} [example]
 * @property {string[]} [kinds]
 */

/** @typedef {{text: string, refused?: boolean, cycle?: {ids: string[], links: Link[]}}} Notice */

/** @typedef {Edit & {updates: Patch[]}} Step An edit, and the parser's updates that followed from it. */

const SUMMARY_LENGTH = 300;
const MOST_NAMED = 2; // links of each kind in the line under the rows

/** @param {string} summary */
const shortened = (summary) => [...summary].slice(0, SUMMARY_LENGTH).join("");

/** @param {Patch} patch The links that it adds, other than those that only get a new confidence. */
function newIn({ remove, add }) {
  const held = new Set(remove?.links?.map(linkKey));
  return (add?.links ?? []).filter((link) => !held.has(linkKey(link)));
}

/** @param {string[]} added @param {string[]} withdrawn @param {number} most How many of each to name. */
function parserNews(added, withdrawn, most) {
  const named = (/** @type {string[]} */ links) =>
    links.slice(0, most).join(", ") + (links.length > most ? ` and ${links.length - most} more` : "");
  const news = [added.length && `now suggests ${named(added)}`, withdrawn.length && `withdrew ${named(withdrawn)}`];
  return `The parser ${news.filter(Boolean).join(", and ") || "changed its confidences"}`;
}

export class Store {
  /** @type {string | null} Why the graph cannot be changed. */
  readOnly = null;
  /** @type {string | null} */
  selected = null;
  /** @type {Link | null} The link into the selected row that the keys act on. */
  link = null;
  /** @type {"links" | "labels"} What the keys act on. */
  mode = "links";
  /** @type {string | null} The criterion that was chosen at the selected unit, if one was. */
  question = null;
  /** @type {Label | null} The label of the selected unit that was chosen, if one was. */
  label = null;
  /** @type {Stretch | null} The words of the selected unit that are about to be labelled. */
  words = null;
  /** @type {Block | null} The block that the keys are on, while they point a span at blocks. */
  cursor = null;
  /** @type {string | null} Where the link that is being drawn starts. */
  source = null;
  /** The digits that chose `source`. */
  typed = "";
  /** @type {Set<string>} Rows that are about to be grouped. */
  marked = new Set();
  /** @type {Set<string>} The types to show; all of them when empty. */
  filter = new Set();
  /** @type {Set<string>} The first rows of folded episodes. */
  folded = new Set();
  /** @type {Notice | null} What came of the last action. */
  notice = null;
  /** Counts calls of `select`, so that views can tell a request to go somewhere from any other change. */
  visits = 0;
  /** @type {Step[]} */
  done = [];
  /** @type {Step[]} */
  undone = [];
  /** @type {Set<string>} The keys of the links that the parser has newly suggested during this visit. */
  fresh = new Set();
  /** @type {Link[]} What the parser's last update took back. */
  withdrawn = [];
  /** @type {(edit: Edit) => void} */
  onEdit = () => {};
  /** @type {(() => void)[]} */
  #listeners = [];
  #due = false;
  /** Whether the parser took the current link away, so that a key meant for it must not fall on a decided one. */
  #bereft = false;
  /** Whether the parser's update found no current link. It brings none, so that a key does the same before and after. */
  #linkless = false;

  /** @param {Graph} graph @param {Relation[]} relations @param {string[]} messages The text of each event. @param {Scheme} [scheme] */
  constructor(graph, relations, messages, scheme = new Scheme()) {
    this.scheme = scheme;
    if (!scheme.asksLinks) this.mode = "labels";
    this.outline = new Outline(graph, scheme);
    this.relations = relations;
    this.messages = messages;
  }

  get graph() {
    return this.outline.graph;
  }

  /** The last edit that was not of labels alone, which mean nothing to the parser. */
  get lastOnLinks() {
    return this.done.findLast(({ patch }) => !labelsAlone(patch).length);
  }

  /** @param {string} name A type outside the project's set is grey and has no key. @returns {Relation} */
  relation(name) {
    return this.relations.find((known) => known.name === name) ?? { name, label: name, key: "", colour: "#6e6e78" };
  }

  /** @param {Link} link */
  shows(link) {
    return !this.filter.size || this.filter.has(link.type);
  }

  /** @param {string | null} id The links into a row that the filter lets through. */
  shownInto(id) {
    return this.outline.into(id).filter((link) => this.shows(link));
  }

  /** @param {() => void} listener Called once after any changes, before the next paint. */
  subscribe(listener) {
    this.#listeners.push(listener);
    this.set({});
  }

  /** @param {Partial<Pick<Store, "readOnly" | "source" | "typed" | "marked" | "filter" | "folded" | "notice" | "mode" | "question" | "label" | "words" | "cursor">>} changes */
  set(changes) {
    Object.assign(this, changes);
    const chosen = this.mode === "labels" && this.label && labelKey(this.label);
    this.label = (chosen && this.outline.labelsOf(this.selected).find((label) => labelKey(label) === chosen)) || null;
    if (!this.label?.words) this.cursor = null;
    const shown = this.mode === "links" ? this.shownInto(this.selected) : [];
    const open = shown.find((link) => !this.scheme.locksLink(link));
    const key = this.link && linkKey(this.link);
    const first = this.#bereft ? shown.find(({ origin }) => origin === "suggested") : (open ?? shown[0]);
    this.link = shown.find((link) => linkKey(link) === key) ?? (this.#linkless ? null : (first ?? null));
    if (this.#due) return;
    this.#due = true;
    queueMicrotask(() => {
      this.#due = false;
      for (const listener of this.#listeners) listener();
    });
  }

  /** Go to a row, and to one of the links into it, unfolding and unfiltering if need be. @param {string | null} id @param {Link | null} [link] */
  select(id, link = null) {
    const index = this.outline.at(id);
    const start = this.outline.episodeAt(index)?.[0] ?? index;
    const head = this.outline.rows[start]?.id;
    if (start < index && this.folded.has(head))
      this.folded = new Set([...this.folded].filter((other) => other !== head));
    if (link && !this.shows(link)) this.filter = new Set();
    this.selected = index < 0 ? null : id;
    this.link = link;
    if (link) this.mode = "links";
    this.question = this.label = this.words = null;
    this.#bereft = false;
    this.#linkless = false;
    this.visits += 1;
    this.set({ source: null, typed: "", notice: this.notice?.refused ? null : this.notice });
  }

  /** Go to a label's unit and question. @param {Label} label */
  selectLabel(label) {
    this.select(label.unit);
    this.set({ mode: "labels", question: label.criterion, label });
  }

  /** Start again from another graph. @param {Graph} graph */
  load(graph) {
    this.outline = new Outline(graph, this.scheme);
    this.done = [];
    this.undone = [];
    this.withdrawn = [];
    const { question, label } = this;
    this.select(this.selected);
    this.set({ marked: new Set(), notice: null, question, label });
  }

  /** @param {string} text @param {Notice["cycle"]} [cycle] @returns {false} */
  refuse(text, cycle) {
    this.set({ notice: { text, refused: true, cycle }, source: null, typed: "" });
    return false;
  }

  /** Make an edit, unless it is refused, in which case the page says why. @param {() => Edit} makeEdit */
  run(makeEdit) {
    const edit = this.#attempt(makeEdit);
    if (!edit) return false;
    this.done.push({ ...edit, updates: [] });
    this.undone = [];
    return true;
  }

  /** @param {Patch} patch @param {string} summary */
  apply(patch, summary) {
    return this.run(() => ({ patch, summary }));
  }

  /** @param {Link} link */
  isFresh(link) {
    return link.origin === "suggested" && this.fresh.has(linkKey(link));
  }

  /**
   * Take in the parser's answer to the last edit. It is undone and redone with that edit, and nothing is gone to.
   * @param {Patch} patch Of suggested links alone.
   */
  update(patch) {
    const step = this.done.at(-1);
    if (!step || this.undone.length || this.readOnly || isEmpty(patch)) return;
    const [added, withdrawn] = [newIn(patch), newIn(invert(patch))];
    const [gained, lost] = [added, withdrawn].map((links) => links.map((link) => this.outline.describe(link)));
    this.#applyUpdate(patch, parserNews(gained, lost, Infinity));
    step.updates.push(patch);
    for (const link of added) this.fresh.add(linkKey(link));
    this.withdrawn = withdrawn;
    if (added.length + withdrawn.length === 0 || this.notice?.refused) return;
    this.set({ notice: { text: `${parserNews(gained, lost, MOST_NAMED).replaceAll("_", " ")}.` } });
  }

  /** Change the suggestions, as the parser, for the sake of the edit that follows. @param {Patch} patch */
  makeWay(patch) {
    if (isEmpty(patch)) return;
    this.#applyUpdate(patch, "The parser made way for an earlier decision");
    this.done.at(-1)?.updates.push(patch);
  }

  undo() {
    const edit = this.done.at(-1);
    if (!edit) return this.refuse("There is nothing to undo. History holds the changes from before this visit.");
    if (this.readOnly) return this.refuse(this.readOnly);
    for (const patch of edit.updates.toReversed()) this.#applyUpdate(invert(patch), "Undid the parser's update");
    if (!this.#attempt(() => ({ patch: invert(edit.patch), summary: `Undid: ${edit.summary}` }))) return false;
    this.undone.push(...this.done.splice(-1));
    return true;
  }

  redo() {
    const edit = this.undone.at(-1);
    if (!edit) return this.refuse("There is nothing to redo.");
    if (!this.#attempt(() => ({ patch: edit.patch, summary: `Redid: ${edit.summary}` }))) return false;
    for (const patch of edit.updates) this.#applyUpdate(patch, "Redid the parser's update");
    this.done.push(...this.undone.splice(-1));
    return true;
  }

  /** @param {Patch} patch @param {string} summary */
  #applyUpdate(patch, summary) {
    this.outline = new Outline(applyPatch(this.graph, patch), this.scheme);
    const current = this.link && linkKey(this.link);
    this.#linkless ||= !current;
    this.#bereft ||= !this.shownInto(this.selected).some((link) => linkKey(link) === current);
    this.set({});
    this.onEdit({ patch, summary: shortened(summary), by_parser: true });
  }

  /** @param {() => Edit} makeEdit */
  #attempt(makeEdit) {
    if (this.readOnly) return this.refuse(this.readOnly);
    try {
      const { patch, summary } = makeEdit();
      const objection = this.scheme.objection(patch);
      if (objection) return this.refuse(objection);
      return !isEmpty(patch) && this.#commit({ patch, summary: shortened(summary) });
    } catch (error) {
      if (error instanceof Refusal) return this.refuse(error.message);
      throw error;
    }
  }

  /** @param {Edit} edit */
  #commit(edit) {
    const graph = applyPatch(this.graph, edit.patch);
    const cycle = findCycle(graph, edit.patch.add?.links?.[0]?.source);
    if (cycle) {
      const names = cycle.ids.map((id) => (this.outline.row(id) ? this.outline.name(id) : "the new group"));
      return this.refuse(`Refused, as it would make a cycle: ${names.join(" → ")}`, cycle);
    }
    const place = this.outline.at(this.selected);
    this.outline = new Outline(graph, this.scheme);
    this.withdrawn = [];
    this.#follow(edit.patch, place);
    this.set({ notice: { text: edit.summary }, marked: new Set() });
    this.onEdit(edit);
    return edit;
  }

  /** Go to what changed, unless that is many places. @param {Patch} patch @param {number} place */
  #follow({ add = {}, remove = {} }, place) {
    const { rows } = this.outline;
    const stay = this.outline.row(this.selected)?.id ?? rows[Math.min(place, rows.length - 1)]?.id ?? null;
    const nodes = [...(add.groups ?? []), ...(add.units ?? [])];
    const links = add.links?.length ? add.links : (remove.links ?? []);
    const labels = labelsAlone({ add, remove });
    if (labels.length && labels.every(({ unit }) => unit === labels[0].unit)) this.selectLabel(labels[0]);
    else if (nodes.length && (add.units?.length ?? 0) <= 2) this.select(nodes[nodes.length - 1].id);
    else if (remove.groups?.length === 1) this.select(remove.groups[0].members[0]);
    else if (links.length === 1) this.select(links[0].target, add.links?.[0]);
    else this.select(stay, this.link);
  }
}
