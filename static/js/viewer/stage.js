/** The panes: arranging them in their box, and drawing them in 3D or else as plans. */

import { isolate } from "../lib/direction.js";
import { h } from "../lib/dom.js";
import { project, rayThrough } from "./camera.js";
import { coalesce } from "./coalesce.js";
import { Frames } from "./frames.js";
import { bindGestures, bindTaps } from "./gestures.js";
import { failure } from "./painter.js";
import { coatsOf } from "./paints.js";
import { onThemeChange, readPalette } from "./palette.js";
import { castRay, hitFromAbove } from "./picking.js";
import { drawPlans } from "./plans.js";
import { drawRose } from "./rose.js";
import { eyeOf, nearestQuarter, RADIANS } from "./space.js";
import { drawXRay } from "./x-ray.js";

/** @import { Shot, Viewpoint } from "./camera.js" */
/** @import { Sight } from "./frames.js" */
/** @import { Palette } from "./palette.js" */
/** @import { Hit } from "./picking.js" */
/** @import { Picture } from "./picture.js" */
/** @import { Arena, Extent, Pose, World } from "./scene.js" */

/**
 * @typedef {object} Content
 * @property {Picture[]} pictures
 * @property {() => Picture[][]} [choices] What one may switch to under the same camera, the likeliest first.
 * @property {Extent} extent
 * @property {Pose | null} pose
 * @property {boolean} letters
 * @property {Arena} arena
 * @property {string} builder What the corpus calls that role.
 */

/** @typedef {() => {content: Content, camera: Viewpoint}} Forecast What is likely to be shown next, as things stand. */

const ARROWS = "→↗↑↖←↙↓↘";
const CALM_MS = 150; // Drawing the other choices would hold up a drag, so it waits for a pause this long.

function createPane() {
  const title = h("strong");
  const summary = h("span");
  const canvas = h("div", { "aria-hidden": "true" });
  const surface = h("div", { class: "viewer-surface" }, canvas);
  const away = h("span", { class: "viewer-away", "aria-hidden": "true" });
  const rose = h("div", { class: "viewer-rose", "aria-hidden": "true" });
  const xRay = h("div", { class: "viewer-x-ray", "aria-hidden": "true" });
  const caption = h("figcaption", {}, title, summary, away);
  const element = h("figure", { class: "viewer-pane" }, caption, surface, xRay, rose);
  return { element, title, summary, away, surface, canvas, xRay, rose };
}

/** Which way a Builder outside the pane is. @param {Pose | null} pose @param {Shot} shot @param {number} aspect */
function whereabouts(pose, shot, aspect) {
  if (!pose) return "";
  const [x, y] = project(eyeOf(pose), shot, aspect);
  if (Math.max(Math.abs(x), Math.abs(y)) <= 1) return "";
  return ARROWS.at(Math.round(Math.atan2(y, x * aspect) / RADIANS / 45));
}

export class Stage {
  /** Why plans are shown instead of 3D; empty while 3D works. */
  fallback = "";
  #panes = [createPane(), createPane()];
  element = h(
    "div",
    { class: "viewer-panes" },
    this.#panes.map((pane) => pane.element),
  );
  #camera;
  #changed;
  #drawn;
  #frames = new Frames(this.#panes.map((pane) => pane.canvas));
  /** @type {Palette | null} */
  #palette = null;
  /** @type {Content | null} */
  #content = null;
  /** @type {Forecast | null} */
  #forecast = null;
  #request = coalesce(
    () => this.#draw(),
    (busy) => {
      this.element.ariaBusy = String(busy);
      clearTimeout(this.#calm);
      if (this.#content?.choices) this.#calm = setTimeout(() => this.#drawAhead(), CALM_MS);
      else this.#drawAhead();
    },
  );
  #calm = 0;
  /** @type {Sight | null} What is on the screen, which a slow drawing keeps behind the camera. */
  #seen = null;

  /**
   * @param {Viewpoint} camera
   * @param {() => void} changed Called on a gesture or a fallback.
   * @param {() => void} [drawn] Called when the panes show something new.
   */
  constructor(camera, changed, drawn = () => {}) {
    this.#drawn = drawn;
    this.#camera = camera;
    this.#changed = changed;
    for (const { canvas } of this.#panes) bindGestures(canvas, camera, changed);
    failure.then((reason) => this.#fallBack(reason));
    new ResizeObserver(() => this.#request()).observe(this.element);
    onThemeChange(() => {
      this.#palette = null;
      this.#request();
    });
  }

  /**
   * Captions change at once, and the drawing follows.
   * @param {Content} content
   * @param {boolean} [isNewScene] The last scene's drawing then goes at once, so that nobody judges by it.
   */
  show(content, isNewScene = false) {
    this.#content = content;
    this.#panes.forEach((pane, index) => {
      const picture = content.pictures[index];
      pane.element.hidden = !picture;
      pane.title.textContent = picture?.title ?? "";
      pane.summary.textContent = picture?.summary ?? "";
    });
    if (!isNewScene) return void ((content.choices && this.#showAtOnce()) || this.#request());
    this.#forecast = null;
    this.#wipe();
    // The panes can be measured once the rest of the page has changed too.
    queueMicrotask(() => (this.#showAtOnce() ? this.#drawAhead() : this.#request()));
  }

  /** @param {(hit: Hit | null, event: MouseEvent) => void} listener Called on a click or a tap in the first pane. */
  onPick(listener) {
    bindTaps(this.surface, (event) => listener(this.hitBy(event), event));
  }

  /** The first pane's. */
  get surface() {
    return this.#panes[0].surface;
  }

  get seen() {
    return this.#seen;
  }

  /** @param {MouseEvent} event @param {World} [world] If it has changed since it was drawn. */
  hitBy({ target, clientX, clientY }, world = this.#seen?.pictures[0].world) {
    if (!this.#seen || !world) return null;
    const { shot, size, look } = this.#seen;
    if (this.fallback) {
      const block = target instanceof SVGElement && world.get(target.dataset.cell ?? "");
      return block ? hitFromAbove(block) : null;
    }
    const { left, top, width, height } = this.surface.getBoundingClientRect();
    const place = [(2 * (clientX - left)) / width - 1, 1 - (2 * (clientY - top)) / height];
    return castRay(rayThrough(place, shot, size.width / size.height), world, look.arena);
  }

  /** For a scene with no world. */
  clear() {
    this.#content = null;
    this.#wipe();
  }

  #wipe() {
    this.#frames.wipe();
    this.#seen = null;
    for (const { rose, xRay } of this.#panes) for (const layer of [rose, xRay]) layer.replaceChildren();
  }

  /** Draw something ahead of its time, whenever there is nothing else to draw. @param {Forecast} forecast */
  expect(forecast) {
    this.#forecast = forecast;
    this.#drawAhead();
  }

  get #isIdle() {
    return this.element.ariaBusy === "false" && !this.fallback && this.element.clientWidth > 0;
  }

  /** One at a time, so that whatever is wanted meanwhile waits for one drawing at most. */
  async #drawAhead() {
    if (!this.#isIdle) return;
    const now = this.#content;
    const sights = now?.choices?.().map((pictures) => this.#sightOf({ ...now, pictures }, this.#camera)) ?? [];
    const next = this.#forecast?.();
    if (next) sights.push(this.#sightOf(next.content, next.camera));
    if (sights.length && (await this.#frames.drawAhead(sights))) this.#drawAhead();
  }

  #showAtOnce() {
    if (!this.#content || !this.#isIdle) return false;
    const sight = this.#sightOf(this.#content, this.#camera);
    this.#pointToBuilder(sight);
    const isShown = this.#frames.showAtOnce(sight);
    if (isShown) this.#annotate(sight);
    return isShown;
  }

  /** What lies over a drawing changes with it. @param {Sight} sight */
  #annotate(sight) {
    this.#seen = sight;
    this.#turnRoses(sight.look.arena, sight.shot.yaw);
    sight.pictures.forEach((picture, index) => {
      this.#panes[index].xRay.replaceChildren(...drawXRay(picture, sight));
    });
    this.#drawn();
  }

  /** @param {Sight} sight */
  #pointToBuilder({ pictures, look, shot, size }) {
    pictures.forEach(({ pose }, index) => {
      const arrow = look.avatar && whereabouts(pose, shot, size.width / size.height);
      this.#panes[index].away.textContent = arrow ? `${isolate(this.#content?.builder ?? "")} ${arrow}` : "";
    });
  }

  /** @param {Arena} arena @param {number} facing */
  #turnRoses(arena, facing) {
    for (const { rose } of this.#panes) rose.replaceChildren(...drawRose(arena, facing));
  }

  /** @param {string} reason */
  #fallBack(reason) {
    this.fallback = reason;
    for (const { surface, away, xRay } of this.#panes) {
      xRay.replaceChildren();
      away.textContent = "";
      // Tall structures make the plans scroll, which must be possible by keyboard.
      surface.tabIndex = 0;
    }
    this.#changed();
  }

  /** @param {Content} content @param {Viewpoint} camera @returns {Sight} */
  #sightOf({ pictures, choices, extent, pose, letters, arena }, camera) {
    const { offsetWidth, offsetHeight } = this.#panes[0].surface;
    const size = { width: Math.max(10, offsetWidth), height: Math.max(10, offsetHeight) };
    const shot = camera.shot(extent, pose, size, arena);
    this.#palette ??= readPalette(this.element);
    // Where nothing has to read upright, turning the camera leaves the model as it is.
    const facing = letters || arena.north || this.fallback ? nearestQuarter(shot.yaw) : 0;
    const avatar = camera.view !== "builder";
    const look = { arena, coats: coatsOf(arena), palette: this.#palette, letters, facing, avatar };
    return { pictures, look, shot, size, isKept: Boolean(choices) };
  }

  async #draw() {
    const { clientWidth: width, clientHeight: height } = this.element;
    if (!this.#content || !width || !height) return;
    this.element.classList.toggle("stacked", height > 1.15 * width);

    const { extent, arena } = this.#content;
    const sight = this.#sightOf(this.#content, this.#camera);
    const { pictures, look, size } = sight;
    if (this.fallback) {
      this.#seen = sight;
      this.#turnRoses(arena, look.facing);
      pictures.forEach((picture, index) => {
        this.#panes[index].surface.replaceChildren(...drawPlans(picture, extent, look, size));
      });
      return this.#drawn();
    }
    this.#pointToBuilder(sight);
    await this.#frames.show(sight);
    if (this.#content?.arena === arena && !this.fallback) this.#annotate(sight);
  }
}
