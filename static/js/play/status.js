/** What stands around a game: the clock, the partner, the tab's title, giving up and the ending. */

import { api } from "../lib/api.js";
import { find, h, openDialog } from "../lib/dom.js";
import { clock } from "../viewer/chat.js";
import { describeMove } from "../viewer/describe.js";

/** @import { Move, Pose } from "../viewer/scene.js" */
/** @import { Ending, Match, Update } from "./course.js" */

const LAST_SECONDS = 60;
const MOST_TOLD = 5; // of moves that come at once

/** @param {Match} match */
function askToGiveUp({ urls, with_system }) {
  const problem = h("p", { class: "notice error", role: "alert", hidden: true });
  const giveUp = () =>
    api(urls.give_up, {}).then(
      () => dialog.close(),
      (error) => Object.assign(problem, { hidden: false, textContent: `${error.message} The game goes on.` }),
    );
  const dialog = openDialog(
    "Give up this game?",
    h("p", {}, `It ends ${with_system ? "" : "for both of you, "}and cannot be taken up again.`),
    problem,
    h(
      "div",
      { class: "row" },
      h("button", { class: "primary", autofocus: true, onclick: () => dialog.close() }, "Play on"),
      h("button", { class: "danger", onclick: giveUp }, "Give up"),
    ),
  );
}

export class Status {
  #match;
  #title = document.title;
  #unread = 0;
  #secondsLeft = 0;
  /** When that was so. Null while the clock stands. @type {number | null} */
  #since = null;

  /** @param {Match} match */
  constructor(match) {
    this.#match = match;
    find("#give-up").addEventListener("click", () => askToGiveUp(match));
    find("#give-up").removeAttribute("disabled");
    document.addEventListener("visibilitychange", () => {
      this.#unread = 0;
      document.title = this.#title;
    });
    // Someone who waited for a partner in a hidden tab must notice that the wait is over.
    if (document.hidden) document.title = `Your game has begun · ${this.#title}`;
    setInterval(() => this.#tick(), 250);
  }

  /** @param {Update} update */
  update({ seconds_left, partner_here, ending }) {
    const { role, roles } = this.#match;
    this.#secondsLeft = seconds_left;
    this.#since = ending ? null : performance.now();
    this.#tick();
    const partner = find("#partner");
    const name = roles[role === "builder" ? "architect" : "builder"];
    const words = `The ${name} ${partner_here ? "is here" : "has lost touch. Please wait."}`;
    if (partner.textContent !== words) partner.textContent = words;
    partner.dataset.state = partner_here ? "here" : "away";
  }

  /** For the Architect's screen reader. @param {Move[]} moves @param {Pose | null} pose */
  tellMoves(moves, pose) {
    if (!moves.length) return;
    const { arena, roles } = this.#match;
    const told = moves.slice(0, MOST_TOLD).map((move) => describeMove(move, pose, arena));
    if (moves.length > MOST_TOLD) told.push(`and made ${moves.length - MOST_TOLD} more`);
    find("#moves").textContent = `The ${roles.builder} ${told.join("; ")}.`;
  }

  /** @param {number} number Of messages that have just come. */
  noteMessages(number) {
    if (!document.hidden || !number) return;
    this.#unread += number;
    document.title = `(${this.#unread}) New message · ${this.#title}`;
  }

  /** @param {Ending} ending */
  end({ outcome, words }) {
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();
    for (const id of ["#give-up", "#clock", "#partner", "#brief"]) find(id).hidden = true;
    if (document.hidden) document.title = `The game is over · ${this.#title}`;
    this.#since = null;
    const box = find("#ending");
    box.dataset.outcome = outcome;
    box.hidden = false;
    // The room's page is shut to them too.
    const onwards = find("a", box);
    if (outcome === "shut_out") onwards.setAttribute("href", onwards.dataset.start ?? "");
    find("#ending-words").textContent = words;
    // Not the button, which the key that placed the last block would press.
    box.focus();
  }

  #tick() {
    const gone = this.#since === null ? 0 : (performance.now() - this.#since) / 1000;
    const left = Math.max(0, Math.ceil(this.#secondsLeft - gone));
    const element = find("#clock");
    const words = `${clock(left)} left`;
    if (element.textContent !== words) element.textContent = words;
    element.classList.toggle("warning", left <= LAST_SECONDS);
  }
}
