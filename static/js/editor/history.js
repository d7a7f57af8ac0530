/** Every saved revision, what it changed, and the way back to it. Restoring is one more edit. */

import { api } from "../lib/api.js";
import { h, openDialog } from "../lib/dom.js";
import { chip, provenance, quote } from "./chips.js";
import { diff, isEmpty } from "./graph.js";
import { wordsIn } from "./label-edits.js";
import { Store } from "./store.js";
import { labelProvenance, tag } from "./tags.js";
import { entry, moment } from "./widgets.js";

/** @import { Outbox } from "../lib/outbox.js" */
/** @import { Graph } from "./graph.js" */
/** @import { Panel } from "./panel.js" */

/** @typedef {{number: number, summary: string, author?: string | null, created?: string}} Revision */

const NAME = "History";
const LISTED = 200;

/**
 * The lines of a diff, each named as it is in the graph that holds it.
 * @param {Store} store
 * @param {Graph} before
 * @param {Graph} after
 */
function diffLines({ relations, messages, scheme }, before, after) {
  const { remove = {}, add = {} } = diff(before, after);
  const lines = [remove, add].flatMap(({ units = [], groups = [], links = [], labels = [] }, added) => {
    const side = new Store(added ? after : before, relations, messages, scheme);
    /** @param {string} id @param {() => import("../lib/dom.js").Child[]} content */
    const line = (id, content) => ({ at: side.outline.at(id), added, content });
    return [
      ...units.map(({ id }) => line(id, () => ["Unit", quote(side, id)])),
      ...groups.map(({ id }) => line(id, () => ["Group", quote(side, id)])),
      ...links.map((link) =>
        line(link.target, () => [
          chip(side, link),
          quote(side, link.target),
          h("span", { class: "note push" }, provenance(link)),
        ]),
      ),
      ...labels.map((label) =>
        line(label.unit, () => [
          tag(side.outline, label),
          label.words && h("bdi", {}, `“${wordsIn(side.outline, label)}”`),
          quote(side, label.unit),
          h("span", { class: "note push" }, labelProvenance(label)),
        ]),
      ),
    ];
  });
  if (!lines.length) return h("p", { class: "note" }, "Nothing.");
  lines.sort((a, b) => a.at - b.at);
  const items = lines
    .slice(0, LISTED)
    .map(({ added, content }) =>
      h("li", { class: added ? "added" : "removed" }, h("b", {}, added ? "+" : "−"), content()),
    );
  return h(
    "ul",
    { class: "diff", tabindex: 0 },
    items,
    lines.length > LISTED && h("li", {}, `and ${lines.length - LISTED} more`),
  );
}

export class History {
  /** @type {Revision[] | null} Newest first. */
  #revisions = null;
  /** @type {string | null} */
  #older = null;
  #problem = "";

  /** @param {Store} store @param {Panel} panel @param {Outbox} outbox @param {string} url */
  constructor(store, panel, outbox, url) {
    this.store = store;
    this.panel = panel;
    this.url = url;
    outbox.subscribe(({ saved, reply }) => {
      if (saved?.url !== url || panel.current !== NAME) return;
      if (this.#revisions?.[0]?.number === reply.number - 1) this.#revisions?.unshift(reply);
      else this.#load(url);
      panel.render();
    });
    const onOpen = () => this.#load(url, true);
    panel.add({ name: NAME, key: "Shift+h", render: () => this.#render(), onOpen, takesArrows: true });
  }

  /** @param {string} url @param {boolean} [focus] */
  async #load(url, focus = false) {
    try {
      const { results, next } = await api(url);
      this.#revisions = [...(url === this.url ? [] : (this.#revisions ?? [])), ...results];
      this.#older = next && this.url + new URL(next).search;
      this.#problem = "";
    } catch (error) {
      this.#problem = `The history cannot be shown. ${/** @type {Error} */ (error).message}`;
    }
    this.panel.render();
    if (focus && this.panel.current === NAME) this.panel.focus();
  }

  /** @param {Revision} revision */
  async #open({ number, summary }) {
    const { store } = this;
    /** @type {{graph: Graph, before: Graph} | false} */
    const past = await api(`${this.url}${number}/`).catch((error) => store.refuse(error.message));
    if (!past) return;
    const restore = () => {
      dialog.close();
      store.apply(diff(store.graph, past.graph), `Restored revision ${number}`);
    };
    const idle = Boolean(store.readOnly) || isEmpty(diff(store.graph, past.graph));
    const dialog = openDialog(
      `Revision ${number}`,
      number > 0 && [h("h3", {}, summary), diffLines(store, past.before, past.graph)],
      h("h3", {}, "Restoring it would change"),
      diffLines(store, store.graph, past.graph),
      h(
        "div",
        { class: "row" },
        h("p", { class: "note" }, store.readOnly ?? "Restoring adds a revision, so nothing is lost."),
        h("button", { class: "primary push", disabled: idle, onclick: restore }, "Restore this revision"),
      ),
    );
  }

  #render() {
    if (this.#problem || !this.#revisions) return [h("p", { class: "note" }, this.#problem || "Loading…")];
    const older = this.#older;
    /** @type {Revision[]} */
    const revisions = older ? this.#revisions : [...this.#revisions, { number: 0, summary: "The start" }];
    const entries = revisions.map((revision) => {
      const { number, summary, author, created } = revision;
      const byline = h("span", { class: "note push" }, [author, created && moment(created)].filter(Boolean).join(", "));
      return entry(
        () => this.#open(revision),
        false,
        h("span", { class: "quote" }, h("b", {}, number), " ", summary),
        byline,
      );
    });
    return [h("div", {}, entries), older && h("button", { class: "small", onclick: () => this.#load(older) }, "Older")];
  }
}
