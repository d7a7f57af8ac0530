/** A game's course as this page knows it: the steps that the server has taken, and then those on their way. */

import { make, obstacleTo } from "../building/rules.js";
import { newKey } from "../lib/api.js";
import { outboxOf } from "../lib/outbox.js";
import { isMove, toWorld } from "../viewer/scene.js";

/** @import { Arena, Block, GameEvent, Message, Move, Pose, Roles } from "../viewer/scene.js" */

/**
 * These are the types of `evaluation.play.live`.
 * @typedef {{event: GameEvent, key: string}} ShownStep
 * @typedef {{outcome: string, words: string}} Ending
 * @typedef {(Move | {kind: "message", text: string}) & {pose?: Pose}} Deed
 * @typedef {Deed & {key: string}} NewStep
 *
 * @typedef {object} Update
 * @property {number} first
 * @property {ShownStep[]} steps
 * @property {Pose | null} pose
 * @property {boolean} partner_here
 * @property {number} seconds_left
 * @property {{target: Block[], distance: number} | null} aim
 * @property {Ending | null} ending
 *
 * @typedef {object} Match
 * @property {"architect" | "builder"} role
 * @property {Roles} roles
 * @property {Arena} arena
 * @property {string} language
 * @property {Block[]} start
 * @property {boolean} with_system
 * @property {Update} update
 * @property {Record<"match" | "stream" | "steps" | "presence" | "give_up" | "room", string>} urls
 */

export class Course {
  /** @type {ShownStep[]} */
  steps = [];
  /** @type {Block[] | null} */
  target = null;
  #match;
  /** The keys of this player's steps among them. @type {Set<string>} */
  #taken = new Set();
  /** Those that have left the outbox, though the stream has not brought them yet. @type {Map<string, NewStep>} */
  #sent = new Map();
  #built;
  /** @type {Move | undefined} */
  #last;

  /** @param {Match} match @param {(refused?: {step: NewStep, reason: string}) => void} changed By the outbox. */
  constructor(match, changed) {
    this.#match = match;
    this.#built = toWorld(match.start);
    this.latest = match.update;
    this.take(match.update);
    this.outbox = outboxOf(match.urls.steps);
    this.outbox.subscribe(({ foreign, saved, refused }) => {
      // Another tab sends its own writes, and says nothing when they are taken.
      const step = (foreign ?? saved)?.body;
      if (step && !this.#taken.has(step.key)) this.#sent.set(step.key, step);
      if (refused) this.#sent.delete(refused.body.key);
      changed(refused && { step: refused.body, reason: refused.refusal ?? "" });
    });
  }

  /** @param {Update} update Its steps may overlap those that are known. */
  take(update) {
    for (const step of update.steps.slice(this.steps.length - update.first)) {
      this.steps.push(step);
      this.#taken.add(step.key);
      this.#sent.delete(step.key);
      if (!isMove(step.event)) continue;
      make(this.#built, step.event);
      this.#last = step.event;
    }
    this.target = update.aim?.target ?? this.target;
    this.latest = update;
  }

  /** @param {Deed} deed */
  send(deed) {
    this.outbox.push({ url: this.#match.urls.steps, body: { ...deed, key: newKey() }, fleeting: true });
  }

  /** Nothing can follow the ending. @returns {NewStep[]} */
  get #onTheirWay() {
    if (this.latest.ending) return [];
    const waiting = this.outbox.waiting.map(({ body }) => /** @type {const} */ ([body.key, body]));
    return [...new Map([...this.#sent, ...waiting]).values()].filter(({ key }) => !this.#taken.has(key));
  }

  /** The world, if the server takes every move that it can. */
  get standing() {
    const world = new Map(this.#built);
    let last = this.#last;
    for (const step of this.#onTheirWay) {
      if (step.kind === "message" || obstacleTo(step, world, this.#match.arena)) continue;
      make(world, step);
      last = step;
    }
    return { world, last };
  }

  /**
   * Each has an id that stays when the server takes it.
   * @returns {{id: string, message: Message, isTaken: boolean}[]}
   */
  get messages() {
    const { role, roles } = this.#match;
    const taken = this.steps.flatMap(({ event, key }, number) =>
      isMove(event) ? [] : { id: key || `#${number}`, message: event, isTaken: true },
    );
    const waiting = this.#onTheirWay.flatMap((step) => {
      if (step.kind !== "message") return [];
      const message = { kind: step.kind, text: step.text, speaker: roles[role], role };
      return { id: step.key, message, isTaken: false };
    });
    return [...taken, ...waiting];
  }
}
