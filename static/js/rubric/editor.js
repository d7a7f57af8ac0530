/** The form of `forms/rubric.html`. It is sent without leaving the page, so no refusal loses what was typed. */

import { find, h, pageData } from "../lib/dom.js";
import { postForm } from "../post-form.js";
import { criterionCard } from "./fields.js";
import { criteriaOf, newRow } from "./rows.js";

/** @import { Criterion } from "../judge/rubric.js" */
/** @import { OptionRow, Row } from "./rows.js" */

export class Editor {
  form = /** @type {HTMLFormElement} */ (find("[data-rubric-form]"));
  /** The ids of the criteria that are unfolded. @type {Set<string>} */
  opened = new Set();
  /** Each brings up to date what quotes another field. @type {(() => void)[]} */
  #followers = [];
  /** @type {Record<string, string>} */
  #problems = {};
  /** What was removed, the latest last. @type {{list: any[], at: number, item: Row | OptionRow}[]} */
  #removed = [];
  #isChanged = false;
  #isSending = false;
  #preview;

  /** @param {(criteria: Criterion[]) => Node} preview @param {{asksOfCandidates: boolean}} use */
  constructor(preview, { asksOfCandidates }) {
    const data = pageData("rubric-data");
    /** @type {Row[]} */
    this.rows = data.rows;
    /** @type {string[]} */
    this.kinds = data.kinds;
    /** @type {{criteria: number, options: number}} */
    this.limits = data.limits;
    this.asksOfCandidates = asksOfCandidates;
    this.noun = asksOfCandidates ? "criterion" : "question";
    this.#preview = preview;
    // The page's own guard forgets a form once it is sent, and this one may be refused.
    this.form.addEventListener("input", (event) => {
      event.stopPropagation();
      const target = /** @type {HTMLElement} */ (event.target);
      if (target.closest("#preview")) return;
      delete this.#problems[target.dataset.key ?? "shown"];
      if (!Object.keys(this.#problems).length) find("#refusal").hidden = true;
      this.#isChanged = true;
      this.#update();
    });
    addEventListener("beforeunload", (event) => this.#isChanged && event.preventDefault());
    this.form.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && event.target instanceof HTMLInputElement) event.preventDefault();
    });
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (!event.submitter?.closest("#preview")) this.#send(event.submitter);
    });
    this.#draw();
    // Until now the form would have been sent without its criteria.
    for (const button of this.form.querySelectorAll("[data-awaits-editor]")) button.removeAttribute("disabled");
  }

  /** @param {() => void} follower */
  follow(follower) {
    this.#followers.push(follower);
  }

  /** Change which fields there are. @param {() => unknown} [act] @param {string} [focus] The key of a field. */
  change(act, focus = /** @type {HTMLElement} */ (document.activeElement).dataset.key) {
    for (const details of this.form.querySelectorAll("details")) {
      this.opened[details.open ? "add" : "delete"](details.dataset.row ?? "");
    }
    act?.();
    this.#isChanged = true;
    this.#draw();
    // A button that has moved its row to the end is now disabled.
    const id = focus?.slice(0, focus.lastIndexOf(" "));
    const keys = [focus, `${id} ↑`, `${id} ↓`];
    keys
      .map((key) => this.#field(key ?? ""))
      .find((each) => each && !each.matches(":disabled"))
      ?.focus();
  }

  /** @param {Row} row */
  add(row) {
    this.change(() => this.opened.add(row.id) && this.rows.push(row), `${row.id} label`);
  }

  /** @template {Row | OptionRow} T @param {T[]} list @param {T} item */
  remove(list, item) {
    const at = list.indexOf(item);
    const owner = this.rows.find(({ options }) => options === list);
    this.#removed.push({ list, at, item });
    this.change(() => list.splice(at, 1), owner ? `${owner.id} options` : "add");
  }

  /** @param {string} key @returns {HTMLElement | null} */
  #field(key) {
    return this.form.querySelector(`[data-key="${CSS.escape(key)}"]`);
  }

  #undoButton() {
    const last = this.#removed.at(-1);
    if (!last) return null;
    const undo = () => this.change(() => this.#removed.pop() && last.list.splice(last.at, 0, last.item), "add");
    const name = last.item.label.trim() ? `“${last.item.label.slice(0, 30)}”` : "what was removed";
    return h("button", { type: "button", class: "quiet", onclick: undo }, `Bring back ${name}`);
  }

  #draw() {
    this.#followers = [];
    const isFull = this.rows.length >= this.limits.criteria;
    const add = { type: "button", "data-key": "add", disabled: isFull, onclick: () => this.add(newRow()) };
    find("#criteria").replaceChildren(
      ...this.rows.map((row) => criterionCard(this, row)),
      h("p", { class: "row" }, h("button", add, `Add a ${this.noun}`), this.#undoButton()),
    );
    this.#update();
  }

  #update() {
    for (const follower of this.#followers) follower();
    for (const place of this.form.querySelectorAll("p[data-problem]")) {
      const key = place.getAttribute("data-problem") ?? "";
      const message = this.#problems[key] ?? "";
      Object.assign(place, { textContent: message, hidden: !message, id: `problem-${encodeURIComponent(key)}` });
      this.#field(key)?.setAttribute("aria-describedby", place.id);
      this.#field(key)?.toggleAttribute("data-at-fault", Boolean(message));
    }
    find("#preview").replaceChildren(this.#preview(criteriaOf(this.rows)));
  }

  /** @param {{message: string, problems?: Record<string, string>}} reply */
  #showRefusal({ message, problems = {} }) {
    this.#problems = problems;
    this.#update();
    const refusal = Object.assign(find("#refusal"), { textContent: message, hidden: false });
    const places = [...this.form.querySelectorAll("p[data-problem]:not([hidden])")];
    for (const place of places) place.closest("details")?.setAttribute("open", "");
    this.#field(places[0]?.getAttribute("data-problem") ?? "")?.focus();
    (places[0] ?? refusal).scrollIntoView({ block: "center" });
  }

  /** @param {HTMLElement | null} button */
  async #send(button) {
    if (this.#isSending) return;
    this.#isSending = true;
    const body = new FormData(this.form, button);
    body.set("rows", JSON.stringify(this.rows));
    const reply = await postForm(location.pathname, body);
    this.#isSending = Boolean(reply.next);
    if (!reply.next) return this.#showRefusal(reply);
    this.#isChanged = false;
    // Back must not bring this page as it was left, with the version that has just been replaced.
    addEventListener("pageshow", () => location.reload());
    location.assign(reply.next);
  }
}
