/** A scene's messages and moves as a list that keeps in step with a viewer. */

import { isolate } from "../lib/direction.js";
import { h } from "../lib/dom.js";
import { speakerMarks } from "../lib/speakers.js";
import { wearColours } from "./paints.js";
import { isMove, roleOf } from "./scene.js";

/** @import { GameEvent, Roles, Scene } from "./scene.js" */
/** @import { Playhead } from "./playhead.js" */
/** @import { Viewer } from "./viewer.js" */

/** @param {number} seconds */
export function clock(seconds) {
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}

/**
 * @param {GameEvent} event
 * @param {GameEvent | undefined} previous
 * @param {Roles} roles
 * @param {Map<string, string>} marks By speaker.
 */
export function rowOf(event, previous, roles, marks) {
  if (isMove(event)) {
    return h(
      "li",
      { class: `chat-move ${event.kind}` },
      h("span", { class: "chat-swatch", "data-colour": event.colour }),
      `${event.kind === "place" ? "Placed" : "Removed"} ${isolate(event.colour)} `,
      h("span", { class: "chat-detail" }, event.cell.join(", ")),
    );
  }
  const continues = previous?.kind === "message" && previous.speaker === event.speaker;
  const time = event.time !== undefined && h("span", { class: "chat-detail" }, clock(Math.max(0, event.time)));
  const role = roleOf(event);
  const title = role === "other" ? event.speaker : roles[role];
  const speaker = h(
    "span",
    { "data-mark": marks.get(event.speaker) },
    h("bdi", {}, event.speaker),
    title.toLowerCase() !== event.speaker.toLowerCase() && h("span", { class: "chat-role" }, ` · ${isolate(title)}`),
  );
  return h(
    "li",
    { class: `chat-message ${role}` },
    h("div", { class: continues ? "unseen" : "chat-speaker" }, speaker, " ", time),
    h("p", { dir: "auto" }, event.text),
  );
}

export class Chat {
  #viewer;
  /** @type {Scene | null} */
  #scene = null;
  /** @type {HTMLElement[]} */
  #rows = [];
  /** The step that the rows show. */
  #step = 0;
  #list = h("ol", { class: "chat", tabindex: 0, "aria-label": "Chat and moves" });

  /**
   * @param {HTMLElement} element An empty box, whose height the page decides.
   * @param {Viewer | Playhead} viewer
   */
  constructor(element, viewer) {
    this.#viewer = viewer;
    element.replaceChildren(this.#list);
    this.#list.addEventListener("click", ({ target }) => {
      const index = this.#rows.findIndex((row) => row.contains(/** @type {Node} */ (target)));
      // Selecting text to quote it ends in a click too.
      if (index < 0 || getSelection()?.type === "Range") return;
      if ("highlight" in viewer) viewer.highlight([]);
      viewer.setStep(index + 1);
    });
    new ResizeObserver(() => this.#reveal()).observe(this.#list);
    viewer.onStep(() => this.#follow());
    this.#follow();
  }

  #follow() {
    const { scene, step } = this.#viewer;
    if (scene !== this.#scene) {
      this.#scene = scene;
      if (scene.arena) wearColours(scene.arena);
      this.#list.ariaLabel = scene.arena ? "Chat and moves" : "Chat";
      const marks = speakerMarks(scene.events.flatMap((event) => (isMove(event) ? [] : event.speaker)));
      this.#rows = scene.events.map((event, index) => rowOf(event, scene.events[index - 1], scene.roles, marks));
      this.#step = this.#rows.length;
      this.#list.replaceChildren(...this.#rows);
    }
    const [from, to] = [Math.min(step, this.#step), Math.max(step, this.#step)];
    for (const row of this.#rows.slice(from, to)) row.classList.toggle("later", step < this.#step);
    this.#rows[this.#step - 1]?.removeAttribute("aria-current");
    this.#rows[step - 1]?.setAttribute("aria-current", "step");
    this.#step = step;
    this.#reveal();
  }

  /** Scrolls only the list. `scrollIntoView` would move the page too. */
  #reveal() {
    const list = this.#list;
    const row = this.#rows[Math.max(0, this.#viewer.step - 1)];
    if (!row) return;
    const margin = Math.min(64, list.clientHeight / 5);
    const lowest = row.offsetTop + row.offsetHeight + margin - list.clientHeight;
    list.scrollTop = Math.min(Math.max(list.scrollTop, lowest), row.offsetTop - margin);
  }
}
