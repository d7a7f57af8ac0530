/** What is on the judging screen. It knows nothing of the server. */

import { Clock } from "../lib/clock.js";
import { find } from "../lib/dom.js";
import { bindKeys } from "../lib/keys.js";
import { Chat } from "../viewer/chat.js";
import { Viewer } from "../viewer/viewer.js";
import { Candidates } from "./candidates.js";
import { askWhySkip, showGuidance } from "./dialogs.js";
import { endingPage } from "./ending.js";
import { Standings } from "./standings.js";

/** @import { Scene } from "../viewer/scene.js" */
/** @import { Ending } from "./ending.js" */
/** @import { Answers, Criterion } from "./rubric.js" */

/**
 * @typedef {{answers: Answers[], comment: string, seconds: number}} Work
 *
 * @typedef {object} Actions What the controls do now. One that is missing is turned off.
 * @property {() => void} [submit]
 * @property {(reason: string) => void} [skip]
 * @property {() => void} [change]
 * @property {() => void} [earlier]
 * @property {() => void} [later]
 */

const LONGEST_PAUSE_S = 60;
const REDIRECT_MS = 8000;

export class Screen {
  /** @type {Actions} */
  #actions = {};
  #comment = /** @type {HTMLTextAreaElement} */ (find("#comment"));
  #viewer = new Viewer(find("#viewer"), { stepKeys: true });
  #clock = new Clock(LONGEST_PAUSE_S, ["keydown", "pointerdown", "pointermove", "wheel"]);

  /** @param {{criteria: Criterion[], instructions: string, exit_url: string}} study */
  constructor({ criteria, instructions, exit_url }) {
    this.exitUrl = exit_url;
    const standings = new Standings(find(".judge-dialogue"), criteria);
    this.candidates = new Candidates(find("#candidates"), find("#hint"), criteria, standings, () =>
      this.#actions.change?.(),
    );
    new Chat(find("#chat"), this.#viewer);

    /** @type {[string, string, string, () => void][]} */
    const controls = [
      ["#submit", "Enter", "Submit, or go to what is unanswered", () => this.#actions.submit?.()],
      ["#earlier", "[", "The scenario before", () => this.#actions.earlier?.()],
      ["#later", "]", "The scenario after", () => this.#actions.later?.()],
      [
        "#add-comment",
        "Shift+c",
        "Comment. Esc leaves any text box.",
        () => this.#actions.change && this.#openComment(),
      ],
      ["#skip", "Shift+s", "Skip, with a reason", () => this.#actions.skip && askWhySkip(this.#actions.skip)],
      ["#guidance", "Shift+g", "Guidance", () => showGuidance(criteria, instructions)],
    ];
    for (const [selector, , , run] of controls) find(selector).addEventListener("click", run);
    bindKeys(
      "Scenario",
      controls.map(([, key, label, run]) => ({ keys: [key], label, run })),
    );
    this.#comment.addEventListener("input", () => this.#actions.change?.());
    this.#comment.addEventListener("keydown", ({ key }) => key === "Escape" && this.#comment.blur());
  }

  /** @returns {Work} A copy, as it stands. */
  get work() {
    const { seconds } = this.#clock;
    return { answers: structuredClone(this.candidates.answers), comment: this.#comment.value, seconds };
  }

  /** @param {{scene: Scene, candidates: string[]}} sheet @param {Work} work @param {boolean} frozen */
  show({ scene, candidates }, work, frozen) {
    find("#screen").hidden = false;
    find("#ending").hidden = true;
    this.#viewer.load(scene);
    this.candidates.show(candidates, structuredClone(work.answers), frozen);
    Object.assign(this.#comment, { value: work.comment, hidden: !work.comment, disabled: frozen });
    this.#clock.restart(work.seconds);
    this.warn("");
  }

  /** @param {string} position @param {string} submitLabel @param {Actions} actions */
  offer(position, submitLabel, actions) {
    this.#actions = actions;
    find("#position").textContent = position;
    find("#submit span").textContent = submitLabel;
    const { submit, skip, change, earlier, later } = actions;
    for (const [id, action] of Object.entries({ submit, skip, "add-comment": change, earlier, later })) {
      find(`#${id}`).toggleAttribute("disabled", !action);
    }
  }

  /** @param {string} message */
  warn(message) {
    Object.assign(find("#problem"), { textContent: message, hidden: !message });
  }

  /** @param {Ending} reply */
  end(reply) {
    find("#screen").hidden = true;
    find("#ending").hidden = false;
    find("#ending").replaceChildren(...endingPage(reply, this.exitUrl));
    const redirect = reply.completion?.redirect;
    if (redirect) setTimeout(() => location.assign(redirect), REDIRECT_MS);
  }

  #openComment() {
    this.#comment.hidden = false;
    this.#comment.focus();
  }
}
