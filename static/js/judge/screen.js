/** What is on the judging screen. It knows nothing of the server. */

import { Clock } from "../lib/clock.js";
import { find } from "../lib/dom.js";
import { bindKeys } from "../lib/keys.js";
import { Chat } from "../viewer/chat.js";
import { hasWorld } from "../viewer/scene.js";
import { bindAnswerKeys } from "./answer-keys.js";
import { Candidates } from "./candidates.js";
import { inOneLine } from "./card.js";
import { askToLeave, askWhySkip, showGuidance } from "./dialogs.js";
import { EarlierButton } from "./earlier.js";
import { endingPage } from "./ending.js";
import { Redirect } from "./redirect.js";
import { Standings } from "./standings.js";

/** @import { Act } from "../viewer/acts.js" */
/** @import { Playhead } from "../viewer/playhead.js" */
/** @import { Scene } from "../viewer/scene.js" */
/** @import { Viewer } from "../viewer/viewer.js" */
/** @import { Earlier } from "./earlier.js" */
/** @import { Ending } from "./ending.js" */
/** @import { Answers, Criterion } from "./rubric.js" */

/**
 * @typedef {{answers: Answers[], comment: string, seconds: number}} Work
 * @typedef {{scene: Scene, candidates: string[], acts?: Act[] | null, earlier?: Earlier | null}} Shown
 *
 * @typedef {object} Study
 * @property {Criterion[]} criteria
 * @property {string} instructions_html
 * @property {string} exit_url
 * @property {boolean} pairs
 * @property {boolean} [guest]
 *
 * @typedef {object} Actions What the controls do now. One that is missing is turned off.
 * @property {() => void} [submit]
 * @property {(reason: string) => void} [skip]
 * @property {(isTyping: boolean) => void} [change]
 * @property {() => void} [earlier]
 * @property {() => void} [later]
 * @property {() => void} [leave]
 */

const LONGEST_PAUSE_S = 60;

/** A screen reader announces a status each time that it is written. @param {HTMLElement} element @param {string} text */
function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export class Screen {
  /** @type {Actions} */
  #actions = {};
  #hasUncounted = false;
  #comment = /** @type {HTMLTextAreaElement} */ (find("#comment"));
  #viewer;
  #pairs;
  #standings;
  #earlier;
  /** @type {Shown | null} */
  #sheet = null;
  #redirect = new Redirect();
  #clock = new Clock(LONGEST_PAUSE_S, ["keydown", "pointerdown", "pointermove", "wheel"]);

  /** @param {Study} study @param {Viewer | Playhead} viewer */
  constructor({ criteria, instructions_html, exit_url, pairs, guest = false }, viewer) {
    this.#viewer = viewer;
    this.exitUrl = exit_url;
    this.isGuest = guest;
    this.#pairs = pairs;
    this.#standings = new Standings(find(".judge-dialogue"), pairs ? [] : criteria);
    this.candidates = new Candidates(find("#candidates"), criteria, {
      pairs,
      hint: find("#hint"),
      tally: find("#tally"),
      onChange: (isTyping) => this.#actions.change?.(isTyping),
      onMove: (part) => this.#follow(part),
    });
    new Chat(find("#chat"), this.#viewer);
    this.#earlier = document.querySelector("#open-earlier") && new EarlierButton((scene) => this.#reload(scene));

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
      ["#skip", "Shift+s", "Skip, with a reason", () => this.#askWhySkip()],
      ["#leave", "Shift+x", "Stop, and free your scenarios for others", () => this.#askToLeave()],
      ["#guidance", "Shift+g", "Guidance", () => showGuidance(criteria, instructions_html)],
    ];
    for (const [selector, , , run] of controls) find(selector).addEventListener("click", run);
    find("#guidance").removeAttribute("disabled"); // the others wait for `offer`
    bindKeys(
      "Scenario",
      controls.map(([, key, label, run]) => ({ keys: [key], label, run })),
    );
    this.#comment.addEventListener("input", () => this.#actions.change?.(true));
    this.#comment.addEventListener("keydown", ({ key }) => key === "Escape" && this.#comment.blur());
  }

  /** @returns {Work} A copy, as it stands. */
  get work() {
    const { seconds } = this.#clock;
    return { answers: structuredClone(this.candidates.answers), comment: this.#comment.value, seconds };
  }

  /** @param {Shown} sheet @param {Work} work @param {boolean} frozen */
  show(sheet, work, frozen) {
    find("#screen").hidden = false;
    find("#screen").ariaBusy = "false";
    find("#ending").hidden = true;
    find("#opening").hidden = sheet.scene.events.length > 0;
    document.querySelector("#no-target")?.toggleAttribute("hidden", sheet.scene.fits.length > 0);
    find("#screen").classList.toggle("has-target", sheet.scene.fits.length > 0);
    this.#sheet = sheet;
    this.#earlier?.show(sheet);
    this.#viewer.load(sheet.scene, undefined, this.#sequelOf(sheet));
    this.showWork(sheet, work, frozen);
    this.warn("");
  }

  /** @param {Shown} sheet The one that is likely to be shown next. */
  expect(sheet) {
    if ("expect" in this.#viewer) this.#viewer.expect(sheet.scene, this.#sequelOf(sheet));
  }

  /** @param {Shown} sheet @param {Work} work @param {boolean} frozen */
  showWork({ candidates, acts }, work, frozen) {
    this.candidates.show(acts ?? candidates.map((text) => ({ text })), structuredClone(work.answers), frozen);
    bindAnswerKeys(this.candidates);
    Object.assign(this.#comment, { value: work.comment, hidden: !work.comment, disabled: frozen });
    this.#clock.restart(work.seconds);
  }

  /** Until the next scenario is shown nothing can be answered, since no answer would be kept. */
  wait() {
    this.#redirect.aim("");
    find("#screen").ariaBusy = "true";
    this.candidates.freeze();
    this.#comment.disabled = true;
    this.warn("");
    this.offer("Loading…", "Submit", {});
  }

  /** @param {string} position @param {string} submitLabel @param {Actions} actions */
  offer(position, submitLabel, actions) {
    this.#actions = actions;
    setText(find("#position"), position);
    setText(find("#submit span"), submitLabel);
    const { submit, skip, change, earlier, later, leave } = actions;
    for (const [id, action] of Object.entries({ submit, skip, "add-comment": change, earlier, later, leave })) {
      find(`#${id}`).toggleAttribute("disabled", !action);
    }
  }

  /** @param {string} message @param {HTMLElement} [button] */
  warn(message, button) {
    const problem = find("#problem");
    problem.hidden = !message;
    const isSame = problem.textContent === message + (button?.textContent ?? "");
    if (!isSame) problem.replaceChildren(message, button ?? "");
  }

  /** @param {Ending} reply */
  end(reply) {
    find("#screen").hidden = true;
    find("#ending").hidden = false;
    find("#ending").replaceChildren(...endingPage(reply, this.exitUrl), this.#redirect.note);
    // These two endings offer a way back in, and the worker needs time to choose.
    const isFinal = reply.ending !== "waiting" && reply.ending !== "declined";
    this.#redirect.aim((isFinal && reply.completion?.redirect) || "");
  }

  /** @param {{uncounted: boolean, waiting: boolean}} answers Whether some do not count, or are on their way. */
  setOutstanding({ uncounted, waiting }) {
    this.#hasUncounted = uncounted;
    this.#redirect.hold(uncounted || waiting);
  }

  /** @param {Shown} sheet */
  #sequelOf({ acts }) {
    const paired = this.#pairs && acts?.length === 2;
    const title = (/** @type {number} */ index) => `Candidate ${paired ? "AB"[index] : index + 1}`;
    return { acts: acts?.map((act, index) => ({ ...act, title: title(index) })), paired };
  }

  /** @param {Scene} scene A longer or a shorter one of the same scenario. */
  #reload(scene) {
    if (this.#sheet) this.#viewer.load(scene, undefined, this.#sequelOf(this.#sheet));
    this.#viewer.showAct(this.candidates.active);
  }

  /** @param {HTMLElement | undefined} part The card, or the pair's questions, that the keys now answer. */
  #follow(part) {
    const { shown, answers, active } = this.candidates;
    this.#standings.update(shown.map(inOneLine), answers, active);
    this.#viewer.showAct(active);
    part?.scrollIntoView({ block: "nearest" });
    part?.focus({ preventScroll: true });
  }

  #askWhySkip() {
    if (this.#actions.skip) askWhySkip(this.#actions.skip, hasWorld(this.#viewer.scene));
  }

  #askToLeave() {
    const facts = { isGuest: this.isGuest, hasUncounted: this.#hasUncounted };
    if (this.#actions.leave) askToLeave(() => this.#actions.leave?.(), facts);
  }

  #openComment() {
    this.#comment.hidden = false;
    this.#comment.focus();
  }
}
