/** The tabs beside the rows. Other scripts can add their own. */

import { h } from "../lib/dom.js";
import { namesOf } from "../lib/key-names.js";
import { bindKeys, kbd } from "../lib/keys.js";

/** @import { Child } from "../lib/dom.js" */
/** @import { Store } from "./store.js" */

/**
 * @typedef {object} Tab
 * @property {string} name
 * @property {string} key
 * @property {() => (Child | Child[])[]} render Called after each change while it is open. It may return the same elements again.
 * @property {() => number} [count] Shown beside the name, unless it is 0.
 * @property {() => void} [onOpen] Called whenever its key is pressed or its name clicked.
 * @property {boolean} [takesFocus] Whether opening it moves the focus to its first control.
 * @property {boolean} [takesArrows] Whether ↑ and ↓ move between its controls while one has the focus.
 * @property {() => string | null | undefined} [hint] For the line under the rows, while it is open.
 * @property {() => boolean} [takesDigits] Whether the digits are its own just now.
 */

const CONTROLS = "button:enabled, input, select, textarea, a";

export class Panel {
  /** @type {{tab: Tab, button: HTMLElement, count: HTMLElement}[]} */
  #tabs = [];
  #bar = h(
    "div",
    { class: "panel-tabs" },
    h("span", { title: "Shift and the underlined letter opens a tab" }, kbd("Shift")),
  );
  #body = h("div", { class: "tab-body", tabindex: 0, role: "region" });
  #store;
  current = "";
  /** What the keys do while they give labels. @type {() => string | null} */
  advice = () => null;

  /** @param {HTMLElement} element @param {Store} store */
  constructor(element, store) {
    this.#store = store;
    element.append(this.#bar, this.#body);
    store.subscribe(() => this.render());
    this.#body.addEventListener("keydown", (event) => this.#onKey(event));
  }

  get #tab() {
    return this.#tabs.find(({ tab }) => tab.name === this.current)?.tab;
  }

  /** What the keys do now, if the open tab has changed that. */
  get hint() {
    return this.#tab?.hint?.();
  }

  get takesDigits() {
    return this.#tab?.takesDigits?.() ?? false;
  }

  /** Escape hands the keys back to the rows. @param {KeyboardEvent} event */
  #onKey(event) {
    const [name] = namesOf(event);
    const { target } = event;
    if (!(target instanceof HTMLElement)) return;
    if (name === "Escape" && (this.#tab?.takesArrows || target.matches(":focus-visible"))) target.blur();
    else if (this.#tab?.takesArrows && (name === "ArrowUp" || name === "ArrowDown")) {
      const controls = this.#controls();
      controls[controls.indexOf(target) + (name === "ArrowUp" ? -1 : 1)]?.focus();
    } else return;
    event.preventDefault();
  }

  /** @param {Tab} tab */
  add(tab) {
    const count = h("small");
    const at = tab.name.toLowerCase().indexOf(tab.key.slice(-1));
    const name = at < 0 ? [tab.name] : [tab.name.slice(0, at), h("u", {}, tab.name[at]), tab.name.slice(at + 1)];
    const button = h(
      "button",
      { "aria-keyshortcuts": tab.key, onclick: () => this.open(tab.name) },
      h("span", {}, name),
      count,
    );
    this.#tabs.push({ tab, button, count });
    this.#bar.append(button);
    this.current ||= tab.name;
    const bindings = this.#tabs.map(({ tab: { key, name } }) => ({
      keys: [key],
      label: name,
      run: () => this.open(name),
    }));
    bindKeys("Side panel", bindings);
    this.#store.set({});
  }

  /** @param {string} name @param {boolean} [quietly] Leaves the selection and the focus where they are. */
  open(name, quietly = false) {
    if (name !== this.current) this.#body.scrollTop = 0;
    this.current = name;
    const tab = this.#tab;
    if (!quietly) tab?.onOpen?.();
    this.render();
    if (tab?.takesFocus && !quietly) this.focus();
    this.#store.set({});
  }

  focus() {
    this.#controls()[0]?.focus();
  }

  #controls() {
    return /** @type {HTMLElement[]} */ ([...this.#body.querySelectorAll(CONTROLS)]);
  }

  render() {
    for (const { tab, button, count } of this.#tabs) {
      const number = String(tab.count?.() || "");
      if (count.textContent !== number) count.textContent = number;
      button.ariaCurrent = tab.name === this.current ? "true" : null;
      if (tab.name === this.current) this.#fill(tab);
    }
  }

  /** Elements that stay are left in place, so that typing in them goes on undisturbed. @param {Tab} tab */
  #fill(tab) {
    const body = this.#body;
    const focused = document.activeElement;
    const byKeyboard =
      body.ariaLabel === tab.name && focused instanceof HTMLElement && focused.matches(":focus-visible");
    const place = byKeyboard ? this.#controls().indexOf(focused) : -1;
    const children = tab
      .render()
      .flat()
      .flatMap((child) => (child instanceof Node ? child : child ? h("p", {}, child) : []));
    for (const old of [...body.childNodes]) if (!children.includes(old)) old.remove();
    for (const [index, child] of children.entries()) {
      if (body.childNodes[index] !== child) body.insertBefore(child, body.childNodes[index] ?? null);
    }
    body.ariaLabel = tab.name;
    if (place >= 0 && !focused?.isConnected) this.#controls()[place]?.focus({ preventScroll: true });
  }
}
