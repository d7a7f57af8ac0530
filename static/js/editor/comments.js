/** Comments on units and links. They go through the same outbox as edits. */

import { newKey } from "../lib/api.js";
import { isolate } from "../lib/direction.js";
import { h } from "../lib/dom.js";
import { kbd } from "../lib/keys.js";
import { quote } from "./chips.js";
import { entry, moment } from "./widgets.js";

/** @import { Outbox } from "../lib/outbox.js" */
/** @import { Store } from "./store.js" */

/** @typedef {{key: string, target: string, source?: string | null, text: string, author: string, quote?: string, created?: string}} Remark */

export class Comments {
  /** @type {Map<string, number>} Replaced whenever a comment is added, which tells the rows to redraw. */
  counts = new Map();
  #text = h("textarea", {
    dir: "auto",
    rows: 2,
    maxlength: 5000,
    "aria-label": "Comment",
    placeholder: "A doubt, or a note for whoever reviews this",
    onkeydown: (/** @type {KeyboardEvent} */ event) => this.#onKey(event),
  });
  #onUnit = h("button", { class: "small", onclick: () => this.#post(false) });
  #onLink = h("button", { class: "small", onclick: () => this.#post(true) });
  #form = h("div", { class: "comment-form" }, this.#text, h("div", { class: "row tight" }, this.#onUnit, this.#onLink));

  /** @param {Store} store @param {Outbox} outbox @param {{comments: Remark[], user: string, storage: string, urls: {comments: string}}} page */
  constructor(store, outbox, { comments, user, storage, urls }) {
    this.store = store;
    this.outbox = outbox;
    this.url = urls.comments;
    this.user = user;
    const waiting = outbox.waiting.filter(({ url }) => url === this.url).map(({ body }) => ({ ...body, author: user }));
    /** @type {Remark[]} */
    this.all = [...new Map([...waiting, ...comments].map((comment) => [comment.key, comment])).values()];
    this.#count();
    outbox.subscribe(({ foreign }) => {
      if (foreign?.url !== this.url || this.all.some(({ key }) => key === foreign.body.key)) return;
      this.all.push({ ...foreign.body, author: user });
      this.#count();
      store.set({});
    });
    this.draftKey = `comment:${storage}`;
    this.#text.value = localStorage.getItem(this.draftKey) ?? "";
    this.#text.addEventListener("input", () => localStorage.setItem(this.draftKey, this.#text.value));
  }

  #count() {
    this.counts = new Map();
    for (const { target } of this.all) this.counts.set(target, (this.counts.get(target) ?? 0) + 1);
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    this.#post(event.altKey); // not Ctrl, with which one press too many would submit a campaign's graph
  }

  /** @param {boolean} onLink */
  #post(onLink) {
    const { selected, link } = this.store;
    const text = this.#text.value.trim();
    if (!selected || !text || (onLink && !link)) return;
    const comment = { key: newKey(), target: selected, source: onLink ? link?.source : null, text };
    this.outbox.push({ url: this.url, body: comment });
    this.all.push({ ...comment, author: this.user, quote: this.store.outline.text(selected) });
    this.#count();
    localStorage.removeItem(this.draftKey);
    this.#text.value = "";
    this.#text.blur();
    this.store.set({ notice: { text: "Comment added" } });
  }

  /** @param {Remark} comment */
  #show({ target, source, text, author, quote: was, created }) {
    const { store } = this;
    const link = store.outline.into(target).find((other) => other.source === source);
    const about = source && h("strong", {}, link ? store.outline.describe(link) : "A link that is gone");
    const place = store.outline.row(target)
      ? entry(() => store.select(target, link), target === store.selected, about, quote(store, target))
      : h("p", { class: "note" }, "On a unit that is gone: ", h("bdi", {}, was));
    const byline = h("span", { class: "note" }, ` — ${isolate(author)}, ${created ? moment(created) : "just now"}`);
    return h("article", { class: "comment" }, place, h("p", {}, h("bdi", {}, text), byline));
  }

  /** @returns {import("./panel.js").Tab} */
  tab() {
    const { store } = this;
    const render = () => {
      const { outline, selected, link } = store;
      this.#onUnit.replaceChildren(`On unit ${outline.name(selected ?? "")}`, kbd("Enter"));
      this.#onLink.replaceChildren("On its link", kbd("Alt+Enter"));
      this.#onLink.disabled = !link;
      /** @param {Remark} comment */
      const rank = ({ target }) => (target === selected ? -2 : outline.at(target));
      return [
        selected ? this.#form : h("p", { class: "note" }, "Select a unit to comment on it, or on a link into it."),
        this.all.toSorted((a, b) => rank(a) - rank(b)).map((comment) => this.#show(comment)),
      ];
    };
    return { name: "Comments", key: "Shift+c", count: () => this.all.length, render, takesFocus: true };
  }
}
