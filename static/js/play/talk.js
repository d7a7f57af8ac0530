/** The chat of a game, and the box to write in. */

import { find } from "../lib/dom.js";
import { bindKeys } from "../lib/keys.js";
import { rowOf } from "../viewer/chat.js";

/** @import { Course, Match } from "./course.js" */

const NEAR_THE_END = 80; // pixels; from further up, someone is reading what was said before

export class Talk {
  #match;
  #log = find("#log");
  #list = find("#messages");
  #form = find("#say");
  #box = /** @type {HTMLInputElement} */ (find("#words"));
  /** @type {Map<string, HTMLElement>} */
  #rows = new Map();
  #draftKey;

  /** @param {Match} match @param {(text: string) => void} say @param {() => void} leave Gives the keys back. */
  constructor(match, say, leave) {
    this.#match = match;
    this.#draftKey = `draft:${document.body.dataset.person}:${match.urls.steps}`;
    // Someone may have begun to type before this script was there.
    this.#write(this.#box.value || (sessionStorage.getItem(this.#draftKey) ?? ""));
    find("button", this.#form).removeAttribute("disabled");
    this.#box.lang = this.#list.lang = match.language;
    this.#box.addEventListener("input", () => this.#write(this.#box.value));
    this.#box.addEventListener("keydown", ({ key, isComposing }) => key === "Escape" && !isComposing && leave());
    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      const text = this.#box.value.trim();
      this.#write("");
      if (text) say(text);
      this.#toTheEnd();
    });
    new ResizeObserver(() => this.#toTheEnd()).observe(this.#log);
    const isOpen = () => !this.#form.hidden;
    bindKeys("Chat", [
      { keys: ["t"], label: "Write a message", run: () => this.focus(), when: isOpen, isOffered: isOpen },
      { keys: ["Escape"], label: "Leave the message box", run: leave, when: isOpen, isOffered: isOpen },
    ]);
  }

  focus() {
    this.#box.focus();
  }

  close() {
    this.#form.hidden = true;
    this.#write("");
  }

  /** @param {string} text A message that the server has refused, for mending. */
  giveBack(text) {
    if (!this.#form.hidden) this.#write(`${text} ${this.#box.value}`.trim());
  }

  /**
   * Rows stay, so that a screen reader says each once.
   * @param {Course["messages"]} messages
   * @returns {number} How many are new.
   */
  show(messages) {
    const log = this.#log;
    const wasAtTheEnd = log.scrollHeight - log.scrollTop - log.clientHeight < NEAR_THE_END;
    const ids = new Set(messages.map(({ id }) => id));
    for (const [id, row] of this.#rows) if (!ids.has(id) && this.#rows.delete(id)) row.remove();
    const known = this.#rows.size;
    let next = this.#list.firstElementChild;
    for (const { id, message, isTaken } of messages) {
      const row = this.#rows.get(id) ?? rowOf({ ...message, time: undefined }, undefined, this.#match.roles, new Map());
      this.#rows.set(id, row);
      row.classList.toggle("later", !isTaken);
      if (row === next) next = row.nextElementSibling;
      else this.#list.insertBefore(row, next);
    }
    if (wasAtTheEnd && this.#rows.size > known) this.#toTheEnd();
    return this.#rows.size - known;
  }

  #toTheEnd() {
    this.#log.scrollTop = this.#log.scrollHeight;
  }

  /** @param {string} text */
  #write(text) {
    if (this.#box.value !== text) this.#box.value = text;
    if (text) sessionStorage.setItem(this.#draftKey, text);
    else sessionStorage.removeItem(this.#draftKey);
  }
}
