/** The building controls, for a game, the warm-up and the target editor. Whoever holds them keeps the world. */

import { h } from "../lib/dom.js";
import { wearColours } from "../viewer/paints.js";
import { stepPictures } from "../viewer/picture.js";
import { preference } from "../viewer/preferences.js";
import { cornersOf, keyOf, worldAt } from "../viewer/scene.js";
import { most } from "../viewer/space.js";
import { Stage } from "../viewer/stage.js";
import { stillScene } from "../viewer/still.js";
import { Aim } from "./aim.js";
import { bindPointer, meansPick } from "./pointer.js";
import { drawOverlay } from "./preview.js";
import { obstacleTo, reverseOf } from "./rules.js";
import { Standpoint } from "./standpoint.js";
import { Stock } from "./stock.js";
import { describeCursor, describeHeading, describeSite, placeInWords } from "./telling.js";
import { createTools } from "./tools.js";

/** @import { Arena, Block, Cell, Move, Pose, Roles, World } from "../viewer/scene.js" */
/** @import { Vector } from "../viewer/space.js" */
/** @import { Preview } from "./preview.js" */

/**
 * @typedef {object} Options
 * @property {Arena} arena
 * @property {Roles} roles
 * @property {(move: Move) => void} onMove Gets each move that the rules allow, and must `show` what comes of it.
 * @property {() => void} [onLook] Called when the camera moves.
 * @property {Pose | null} [pose] To go on from.
 * @property {boolean} [mayFloat] Whether a block needs nothing to hold it.
 */

const NOTICE_MS = 5000;
const HELP = "The arrows, W and S move the cursor. Space places a block, and X picks one up. Digits choose a colour.";

export class Workbench {
  #options;
  #scene;
  #camera;
  #stage;
  #aim;
  #stock;
  #tools;
  #root;
  #picks = false;
  /** What this page has done, for undoing. @type {Move[]} */
  #moves = [];
  #letters = preference("letters", ["off", "on"]);
  #overlay = h("div", { class: "viewer-x-ray building-overlay", "aria-hidden": "true" });
  #notice = h("p", { class: "viewer-notice", role: "alert" });
  #noticeTimer = 0;
  #status = h("p", { class: "unseen building-status", role: "status" });
  #description = h("p", { class: "unseen viewer-description" });
  /** It takes the focus, so that a screen reader leaves the keys to it. */
  #site = h("div", { class: "viewer-stage", role: "application", tabindex: 0, "aria-label": `Building site. ${HELP}` });

  /** @param {HTMLElement} element An empty box, whose size the page decides. @param {Options} options */
  constructor(element, options) {
    const { arena } = options;
    wearColours(arena);
    this.#options = options;
    this.#scene = stillScene(options, new Map());
    this.#camera = new Standpoint(arena, options.pose ?? null);
    this.#stage = new Stage(
      this.#camera,
      () => this.#look(() => {}),
      () => this.#drawOverlay(),
    );
    this.#aim = new Aim(this.#stage, arena);
    this.#stock = new Stock(arena, () => this.#chooseColour());
    this.#tools = createTools(this.#actions(), this.#stock.bindings);
    this.#bindPointer();
    this.#stage.surface.after(this.#overlay);
    this.#site.append(this.#stage.element, this.#notice);
    this.#site.addEventListener("focus", () => this.#site.matches(":focus-visible") && this.#step([0, 0, 0]));
    const parts = [this.#tools.element, this.#site, this.#stock.element, this.#status, this.#description];
    this.#root = h("section", { class: "viewer building", "aria-label": "The world" }, parts);
    element.replaceChildren(this.#root);
  }

  get pose() {
    return this.#camera.pose;
  }

  get facing() {
    return this.#camera.facing;
  }

  get #world() {
    return worldAt(this.#scene, this.#scene.events.length);
  }

  /** @param {World} world @param {{last?: Move, target?: Block[]}} [more] A target gets a pane of its own. */
  show(world, more) {
    this.#scene = stillScene(this.#options, world, more);
    this.#camera.makeRoomFor([...world.values()]);
    this.#render();
  }

  focus() {
    this.#site.focus();
  }

  /** @param {string} reason Why a move was not made. */
  refuse(reason) {
    clearTimeout(this.#noticeTimer);
    this.#notice.textContent = reason;
    this.#noticeTimer = setTimeout(() => this.#notice.replaceChildren(), NOTICE_MS);
  }

  /** @returns {import("./tools.js").Actions} */
  #actions() {
    return {
      step: (step) => this.#step(step),
      // Nothing is built where the person cannot see it coming.
      build: (kind) => (this.#aim.cells(this.#world) ? this.#build(kind) : this.#step([0, 0, 0])),
      undo: () => {
        const last = this.#moves.pop();
        if (last) this.#try(reverseOf(last));
        this.#render();
      },
      setPicking: (picks) => {
        this.#picks = picks;
        this.#render();
      },
      toggleLetters: () => {
        this.#letters.value = this.#letters.value === "on" ? "off" : "on";
        this.#render();
      },
      look: (change) => this.#look(change),
    };
  }

  #bindPointer() {
    const aim = (/** @type {PointerEvent | null} */ event) => {
      const before = JSON.stringify(this.#preview);
      this.#aim.point(event);
      if (JSON.stringify(this.#preview) !== before) this.#showAim();
    };
    bindPointer(this.#stage.surface, aim, (event) => {
      this.#aim.point(event);
      this.#build(this.#picks || meansPick(event) ? "pick" : "place");
    });
  }

  /** @param {(camera: Standpoint) => void} change */
  #look(change) {
    const before = this.facing;
    change(this.#camera);
    if (this.facing !== before) this.#tellCursor(`Turned. ${describeHeading(this.#options.arena, this.facing)}`);
    this.#render();
    this.#options.onLook?.();
  }

  #chooseColour() {
    this.#picks = false;
    this.#status.textContent = `Colour: ${this.#stock.colour}.`;
    this.#render();
  }

  /** @param {Vector} step */
  #step(step) {
    this.#tellCursor(this.#aim.step(step, this.facing, this.#world) ? "" : "That is the edge.");
    if (!this.#stage.fallback && this.#camera.reveal(this.#aim.cursor)) this.#look(() => {});
    else this.#showAim();
  }

  /** @param {string} lead */
  #tellCursor(lead) {
    const place = describeCursor(this.#aim.cursor, this.#world, this.#options.arena, this.facing);
    this.#status.textContent = `${lead} ${place}`.trim();
  }

  /** @param {"place" | "pick"} kind @returns {Move | null} */
  #aimed(kind) {
    const cell = this.#aim.cells(this.#world)?.[kind];
    const there = cell && kind === "pick" && this.#world.get(keyOf(cell));
    return cell ? { kind, cell, colour: there ? there[3] : this.#stock.colour } : null;
  }

  /** @param {Move} move */
  #obstacleTo(move) {
    return obstacleTo(move, this.#world, this.#options.arena, this.#options.mayFloat);
  }

  /** @param {"place" | "pick"} kind */
  #build(kind) {
    const move = this.#aimed(kind);
    if (move && !this.#obstacleTo(move)) this.#moves.push(move);
    if (move) this.#try(move);
  }

  /** @param {Move} move */
  #try(move) {
    const obstacle = this.#obstacleTo(move);
    this.refuse(obstacle);
    if (obstacle) return;
    const place = placeInWords(move.cell, this.#options.arena, this.facing);
    this.#status.textContent = `${move.kind === "place" ? "Placed" : "Picked up"} ${move.colour}: ${place}.`;
    this.#aim.cursor = move.cell;
    this.#options.onMove(move);
  }

  /** @returns {Preview | null} */
  get #preview() {
    const picks = !this.#aim.isByKeys && (this.#picks || this.#aim.picks);
    const move = this.#aimed(picks ? "pick" : "place");
    return move && { kind: this.#obstacleTo(move) ? "barred" : move.kind, block: [...move.cell, move.colour] };
  }

  #showAim() {
    if (this.#stage.fallback) this.#render();
    else this.#drawOverlay();
  }

  #drawOverlay() {
    const sight = this.#stage.fallback ? null : this.#stage.seen;
    this.#overlay.replaceChildren(...(sight ? [drawOverlay(this.#preview, this.#world, sight)] : []));
  }

  /** What plans must hold: the floor, and each layer that can be built on. @returns {Cell[]} */
  get #extent() {
    const { arena } = this.#options;
    const [x, floor, z] = arena.low;
    const above = [...this.#world.values()].map(([, y]) => y + 1);
    const top = Math.min(arena.high[1], most([this.#aim.cursor[1], ...above]));
    const layers = Array.from({ length: top - floor + 1 }, (_, n) => /** @type {Cell} */ ([x, floor + n, z]));
    return [...cornersOf(arena), ...layers];
  }

  #render() {
    const { arena, roles } = this.#options;
    const flat = Boolean(this.#stage.fallback);
    const letters = this.#letters.value === "on";
    const pictures = stepPictures(this.#scene, this.#scene.events.length, false, []);
    if (flat) pictures[0].cursor = this.#preview?.block;
    if (flat) pictures[0].summary += ` · ${this.#stage.fallback}, so each layer is drawn from above`;
    this.#root.classList.toggle("flat", flat);
    this.#stage.show({ pictures, extent: this.#extent, pose: null, letters, arena, builder: roles.builder });
    this.#tools.update({ picks: this.#picks, hasLetters: letters, canUndo: this.#moves.length > 0, flat });
    this.#stock.update(this.#world, letters);
    this.#description.textContent = describeSite(this.#world, arena, this.facing);
    this.#drawOverlay();
  }
}
