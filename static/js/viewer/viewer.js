/** The replay of a game: its panes, controls, legend and replay bar. A page holds one, for as long as it lives. */

import { h } from "../lib/dom.js";
import { ActPlayer, groupsOf } from "./act-player.js";
import { widened, withColoursOf } from "./acts.js";
import { Camera } from "./camera.js";
import { createControls } from "./controls.js";
import { describeChanges, describeWorld } from "./describe.js";
import { createLegend } from "./legend.js";
import { wearColours } from "./paints.js";
import { actPictures, comparisonPictures, pointedPictures, stepPictures } from "./picture.js";
import { preference } from "./preferences.js";
import { ReplayBar } from "./replay-bar.js";
import { cornersOf, EMPTY_SCENE, extents, poseAt, worldAt } from "./scene.js";
import { clamp } from "./space.js";
import { Stage } from "./stage.js";

/** @import { Sequel } from "./act-player.js" */
/** @import { View } from "./camera.js" */
/** @import { Hit } from "./picking.js" */
/** @import { Pointer } from "./picture.js" */
/** @import { Extent, Scene } from "./scene.js" */

export class Viewer {
  #scene = EMPTY_SCENE;
  #extents = extents(EMPTY_SCENE);
  #step = 0;
  #hasPose = false;
  /** @type {number[]} */
  #highlighted = [];
  /** @type {{before: number, after: number, extent: Extent} | null} */
  #comparison = null;
  /** @type {Pointer | null} */
  #pointer = null;
  /** @type {((step: number) => void)[]} */
  #listeners = [];
  #camera = new Camera();
  #player = new ActPlayer(() => this.setStep(this.#scene.events.length));
  #letters = preference("letters", ["off", "on"]);
  #layout;
  #view;
  #root;
  #stage;
  #controls;
  #bar;
  #legend = createLegend();
  #notice = h("p", { class: "viewer-notice" });
  #description = h("p", { class: "unseen viewer-description" });

  /**
   * @param {HTMLElement} element An empty box, whose size the page decides.
   * @param {object} options
   * @param {boolean} [options.compact] For a side panel: starts overlaid, with fewer controls.
   * @param {boolean} [options.stepKeys] Whether the arrows, Home and End step too.
   * @param {boolean} [options.still] For a world as it stands, which has no steps to replay.
   */
  constructor(element, { compact = false, stepKeys = false, still = false }) {
    // What suits a side panel does not suit a whole page, so each remembers its own.
    const place = compact ? "compact." : "";
    this.#layout = preference(`${place}layout`, compact ? ["overlaid", "apart"] : ["apart", "overlaid"]);
    this.#view = preference(`${place}view`, /** @type {View[]} */ (["orbit", "top", "builder"]));
    this.#stage = new Stage(this.#camera, () => this.#render());
    this.#controls = createControls(this.#actions(), compact, this.#player.element);
    this.#bar = still ? null : new ReplayBar((step) => this.#go(step, []), { compact, stepKeys });
    this.#root = h(
      "section",
      { class: compact ? "viewer compact" : still ? "viewer still" : "viewer", "aria-label": "The world" },
      this.#controls.element,
      h("div", { class: "viewer-stage" }, this.#stage.element, this.#notice, this.#description),
      this.#legend.element,
      this.#bar?.element,
    );
    element.replaceChildren(this.#root);
  }

  get scene() {
    return this.#scene;
  }

  get step() {
    return this.#step;
  }

  /**
   * Show another scene, from the Builder's side. For one with no world (see `hasWorld`) nothing is drawn.
   * @param {Scene} given
   * @param {number} [step]
   * @param {Sequel} [sequel] The last step then shows the first act's effect.
   */
  load(given, step = given.events.length, { acts = [], paired = false } = {}) {
    const scene = withColoursOf(given, acts);
    this.#bar?.pause();
    this.#player.load(acts, paired);
    this.#scene = scene;
    this.#extents = widened(extents(scene), acts, scene.arena);
    this.#hasPose = Boolean(poseAt(scene, scene.events.length));
    this.#step = this.#within(step);
    this.#highlighted = [];
    this.#pointer = null;
    this.#comparison = null;
    this.#root.hidden = !scene.arena;
    if (scene.arena) {
      wearColours(scene.arena);
      this.#legend.load(scene, scene.arena, acts);
    } else this.#stage.clear();
    this.#resetCamera();
    this.#render(true);
    this.#announce();
  }

  /** Show a game that goes on, with its whole floor. The camera keeps still. @param {Scene} scene */
  follow(scene) {
    const hadPose = this.#hasPose;
    this.#camera.buildsOnPage = true;
    if (!this.#scene.arena) this.load(scene);
    const floor = scene.arena ? cornersOf(scene.arena) : [];
    this.#scene = scene;
    this.#step = scene.events.length;
    this.#extents = extents(scene).map((extent) => [...extent, ...floor]);
    this.#hasPose = Boolean(poseAt(scene, this.#step));
    if (this.#hasPose && !hadPose) this.#resetCamera();
    this.#render();
  }

  /** Draw a scene's last step now, so that `load` can show it with no wait. @param {Scene} given @param {Sequel} [sequel] */
  expect(given, { acts = [], paired = false } = {}) {
    const scene = withColoursOf(given, acts);
    const { arena, roles } = scene;
    if (!arena) return;
    const step = scene.events.length;
    const pose = poseAt(scene, step);
    const extent = widened(extents(scene), acts, arena)[step];
    this.#stage.expect(() => {
      const camera = new Camera();
      camera.reset(this.#openingView(Boolean(pose)), pose, arena);
      const overlaid = this.#layout.value === "overlaid";
      const [shown] = groupsOf(scene, acts, paired, overlaid);
      const pictures = acts.length
        ? actPictures(scene, shown, overlaid, null)
        : stepPictures(scene, step, overlaid, []);
      const letters = this.#letters.value === "on";
      return { camera, content: { pictures, extent, pose, letters, arena, builder: roles.builder } };
    });
  }

  /** Show another act's effect, at the last step. The camera keeps still. @param {number} index */
  showAct(index) {
    if (index === this.#player.index || !this.#player.acts[index]) return;
    this.#player.select(index);
    this.setStep(this.#scene.events.length);
  }

  /** Go to a step and pause there. A highlight stays. @param {number} step */
  setStep(step) {
    this.#bar?.pause();
    this.#go(step, this.#highlighted);
  }

  /** @param {(step: number) => void} listener Called after each load, and whenever the step changes. */
  onStep(listener) {
    this.#listeners.push(listener);
  }

  /** Frame these moves instead of the last one. @param {number[]} eventIndices Into `scene.events`. */
  highlight(eventIndices) {
    this.#highlighted = eventIndices.toSorted((a, b) => a - b);
    this.#render();
  }

  /** Single out some blocks, until this is called with null. @param {Pointer | null} pointer */
  point(pointer) {
    this.#pointer = pointer;
    this.#render();
  }

  /** @param {(hit: Hit | null, event: MouseEvent) => void} listener Called on a click or a tap in the built world. */
  onPick(listener) {
    this.#stage.onPick(listener);
  }

  /** The yaw of the camera. */
  get facing() {
    return this.#camera.facing;
  }

  /**
   * Show the world at two steps, until the next `setStep` or `load`.
   * @param {number} beforeStep
   * @param {number} afterStep
   */
  compare(beforeStep, afterStep) {
    this.#bar?.pause();
    const [before, after] = [this.#within(beforeStep), this.#within(afterStep)];
    const extent = [before, after].flatMap((step) => [...worldAt(this.#scene, step).values()]);
    this.#comparison = { before, after, extent };
    this.#render();
  }

  /** Steps come from links too, so they may be anything. @param {number} step */
  #within(step) {
    return clamp(Math.trunc(step) || 0, 0, this.#scene.events.length);
  }

  /** @param {number} step @param {number[]} highlighted */
  #go(step, highlighted) {
    const from = this.#step;
    this.#step = this.#within(step);
    this.#highlighted = highlighted;
    this.#comparison = null;
    if (this.#step < this.#scene.events.length) this.#player.stop();
    this.#render();
    if (this.#step !== from) this.#announce();
  }

  #announce() {
    for (const listener of this.#listeners) listener(this.#step);
  }

  /** @param {boolean} hasPose */
  #openingView(hasPose) {
    return this.#view.value === "builder" && !hasPose ? "orbit" : this.#view.value;
  }

  #resetCamera() {
    const view = this.#openingView(this.#hasPose);
    const pose = poseAt(this.#scene, this.#comparison?.after ?? this.#step);
    if (this.#scene.arena) this.#camera.reset(view, pose, this.#scene.arena);
  }

  /** @returns {import("./controls.js").Actions} */
  #actions() {
    return {
      setView: (view) => {
        this.#view.value = view;
        this.#resetCamera();
        this.#render();
      },
      setOverlaid: (overlaid) => {
        this.#layout.value = overlaid ? "overlaid" : "apart";
        this.#render();
      },
      setLetters: (letters) => {
        this.#letters.value = letters ? "on" : "off";
        this.#render();
      },
      orbit: (yaw, pitch) => {
        this.#camera.orbit(yaw, pitch);
        this.#render();
      },
      zoom: (factor) => {
        this.#camera.zoom(factor);
        this.#render();
      },
    };
  }

  #render(isNewScene = false) {
    const [scene, comparison, hasPose] = [this.#scene, this.#comparison, this.#hasPose];
    const { arena } = scene;
    const { builder } = scene.roles;
    this.#bar?.update(scene.events, this.#step);
    if (!arena) return;
    const step = comparison?.after ?? this.#step;
    const overlaid = this.#layout.value === "overlaid";
    const letters = this.#letters.value === "on";
    const hasTarget = !comparison && !this.#pointer && scene.fits.length > 0;
    const flat = Boolean(this.#stage.fallback);
    const player = this.#player;
    const isActing = !comparison && player.acts.length > 0 && step === scene.events.length;
    player.update(scene, overlaid);
    let pictures;
    if (comparison) pictures = comparisonPictures(scene, comparison.before, comparison.after);
    else if (this.#pointer) pictures = pointedPictures(scene, step, this.#pointer);
    else if (isActing) pictures = actPictures(scene, player.shown, overlaid, player.played);
    else pictures = stepPictures(scene, step, overlaid, this.#highlighted);
    const choices = isActing ? () => player.inTurn.map((acts) => actPictures(scene, acts, overlaid, null)) : undefined;

    this.#root.classList.toggle("flat", flat);
    this.#controls.update({
      view: this.#camera.view,
      overlaid,
      letters,
      canOverlay: hasTarget,
      hasTarget: scene.fits.length > 0,
      hasPose,
      builder,
      flat,
    });
    const extent = comparison?.extent ?? this.#extents[step];
    this.#stage.show({ pictures, choices, extent, pose: poseAt(scene, step), letters, arena, builder }, isNewScene);
    this.#legend.update({
      world: worldAt(scene, step),
      isActing,
      letters,
      overlaid,
      hasTarget,
      hasPose,
      isPointing: !comparison && Boolean(this.#pointer),
      last: !comparison && !this.#highlighted.length,
    });
    const changes = isActing ? pictures.slice(0, player.shown.length).map((each) => describeChanges(each, arena)) : [];
    this.#description.textContent = [describeWorld(scene, step, arena), ...changes].join(" ");
    const ties = hasTarget ? scene.fits[step].ties : 1;
    const notices = [
      flat && `${this.#stage.fallback}, so each layer is drawn from above.`,
      ties > 1 && `The target fits in ${ties} ways. One is shown.`,
    ];
    this.#notice.textContent = notices.filter(Boolean).join(" ");
  }
}
