/** The button that opens all that came before a scenario's window, where the study allows that. */

import { api } from "../lib/api.js";
import { find, toast } from "../lib/dom.js";
import { bindKeys } from "../lib/keys.js";
import { count } from "../lib/words.js";

/** @import { Scene } from "../viewer/scene.js" */
/** @typedef {{messages: number, moves: number, url?: string, scene?: Scene}} Earlier The whole scene, or its address. */
/** @typedef {{scene: Scene, earlier?: Earlier | null}} Windowed */

const PAGE = 0.8; // of the dialogue's height

export class EarlierButton {
  /** @type {Windowed | null} */
  #sheet = null;
  #isOpen = false;
  #isLoading = false;
  #button = find("#open-earlier");
  #list = find("#chat .chat");
  #load;

  /** @param {(scene: Scene) => void} load Shows a scene of the scenario that is on screen. */
  constructor(load) {
    this.#load = load;
    this.#button.addEventListener("click", () => this.#toggle());
    const when = () => this.#list.offsetParent !== null;
    /** @param {string} key */
    const scroll = (key) => this.#list.scrollBy(0, (key === "PageUp" ? -PAGE : PAGE) * this.#list.clientHeight);
    bindKeys("Dialogue", [
      { keys: ["Shift+e"], label: "All that came before, or only the latest", run: () => this.#toggle(), when },
      { keys: ["PageUp", "PageDown"], label: "Scroll the dialogue", run: scroll, when },
    ]);
  }

  /** @param {Windowed} sheet */
  show(sheet) {
    this.#sheet = sheet;
    this.#isOpen = false;
    this.#isLoading = false;
    this.#label();
  }

  #label() {
    const earlier = this.#sheet?.earlier;
    this.#button.hidden = !earlier;
    if (!earlier) return;
    const { messages, moves } = earlier;
    const what = messages ? count(messages, "earlier message") : count(moves, "earlier move");
    find("span", this.#button).textContent = this.#isLoading ? "Loading…" : `${this.#isOpen ? "Hide" : "Show"} ${what}`;
    this.#button.title = `${count(messages, "message")} and ${count(moves, "move")} came before these`;
    this.#button.ariaExpanded = String(this.#isOpen);
  }

  async #toggle() {
    const sheet = this.#sheet;
    const earlier = sheet?.earlier;
    if (!sheet || !earlier || this.#isLoading) return;
    if (!earlier.scene && earlier.url) {
      this.#isLoading = true;
      this.#label();
      earlier.scene = await api(earlier.url).catch(({ message }) => toast(`What came before did not load. ${message}`));
      if (sheet !== this.#sheet) return;
      this.#isLoading = false;
    }
    if (earlier.scene) {
      this.#isOpen = !this.#isOpen;
      this.#load(this.#isOpen ? earlier.scene : sheet.scene);
    }
    this.#label();
    if (this.#isOpen) this.#revealLastOf(earlier.messages);
  }

  /** Many moves may lie between the window and the last message before it. @param {number} messages */
  #revealLastOf(messages) {
    const row = this.#list.querySelectorAll("li.chat-message")[messages - 1];
    if (row instanceof HTMLElement)
      this.#list.scrollTop = row.offsetTop + row.offsetHeight - PAGE * this.#list.clientHeight;
  }
}
