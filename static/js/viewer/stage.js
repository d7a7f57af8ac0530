/** The panes: arranging them in their box, and drawing them in 3D or else as plans. */

import { h } from "../lib/dom.js";
import { project } from "./camera.js";
import { coalesce } from "./coalesce.js";
import { Frames } from "./frames.js";
import { bindGestures } from "./gestures.js";
import { failure } from "./painter.js";
import { onThemeChange, readPalette } from "./palette.js";
import { drawPlans } from "./plans.js";
import { eyeOf, nearestQuarter, RADIANS } from "./space.js";

/** @import { Camera, Shot } from "./camera.js" */
/** @import { Sight } from "./frames.js" */
/** @import { Palette } from "./palette.js" */
/** @import { Picture } from "./picture.js" */
/** @import { Block, Pose } from "./scene.js" */
/** @typedef {{pictures: Picture[], extent: Block[], pose: Pose | null, letters: boolean}} Content */
/** @typedef {() => {content: Content, camera: Camera}} Forecast What is likely to be shown next, as things stand. */

const ARROWS = "→↗↑↖←↙↓↘";

function createPane() {
  const title = h("strong");
  const summary = h("span");
  const canvas = h("div", { "aria-hidden": "true" });
  const surface = h("div", { class: "viewer-surface" }, canvas);
  const away = h("span", { class: "viewer-away", "aria-hidden": "true" });
  const element = h("figure", { class: "viewer-pane" }, h("figcaption", {}, title, summary, away), surface);
  return { element, title, summary, away, surface, canvas };
}

/** Which way a Builder outside the pane is. @param {Pose | null} pose @param {Shot} shot @param {number} aspect */
function whereabouts(pose, shot, aspect) {
  if (!pose) return "";
  const [x, y] = project(eyeOf(pose), shot, aspect);
  if (Math.max(Math.abs(x), Math.abs(y)) <= 1) return "";
  return `Builder ${ARROWS.at(Math.round(Math.atan2(y, x * aspect) / RADIANS / 45))}`;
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
      this.#drawAhead();
    },
  );

  /** @param {Camera} camera @param {() => void} changed Called on a gesture or a fallback. */
  constructor(camera, changed) {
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
    if (!isNewScene) return void this.#request();
    this.#forecast = null;
    this.#frames.wipe();
    // The panes can be measured once the rest of the page has changed too.
    queueMicrotask(() => this.#showAtOnce() || this.#request());
  }

  /** Draw something ahead of its time, whenever there is nothing else to draw. @param {Forecast} forecast */
  expect(forecast) {
    this.#forecast = forecast;
    this.#drawAhead();
  }

  get #isIdle() {
    return this.element.ariaBusy === "false" && !this.fallback && this.element.clientWidth > 0;
  }

  #drawAhead() {
    if (!this.#forecast || !this.#isIdle) return;
    const { content, camera } = this.#forecast();
    this.#frames.drawAhead(this.#sightOf(content, camera));
  }

  #showAtOnce() {
    if (!this.#content || !this.#isIdle) return false;
    const sight = this.#sightOf(this.#content, this.#camera);
    this.#pointToBuilder(sight);
    return this.#frames.showAtOnce(sight);
  }

  /** @param {Sight} sight */
  #pointToBuilder({ pictures, look, shot, size }) {
    pictures.forEach(({ pose }, index) => {
      this.#panes[index].away.textContent = look.avatar ? whereabouts(pose, shot, size.width / size.height) : "";
    });
  }

  /** @param {string} reason */
  #fallBack(reason) {
    this.fallback = reason;
    for (const { surface, away } of this.#panes) {
      away.textContent = "";
      // Tall structures make the plans scroll, which must be possible by keyboard.
      surface.tabIndex = 0;
    }
    this.#changed();
  }

  /** @param {Content} content @param {Camera} camera @returns {Sight} */
  #sightOf({ pictures, extent, pose, letters }, camera) {
    const { offsetWidth, offsetHeight } = this.#panes[0].surface;
    const size = { width: Math.max(10, offsetWidth), height: Math.max(10, offsetHeight) };
    const shot = camera.shot(extent, pose, size);
    this.#palette ??= readPalette(this.element);
    const facing = letters ? nearestQuarter(shot.yaw) : 0;
    const look = { palette: this.#palette, letters, facing, avatar: camera.view !== "builder" };
    return { pictures, look, shot, size };
  }

  async #draw() {
    const { clientWidth: width, clientHeight: height } = this.element;
    if (!this.#content || !width || !height) return;
    this.element.classList.toggle("stacked", height > 1.15 * width);

    const { extent, letters } = this.#content;
    const sight = this.#sightOf(this.#content, this.#camera);
    const { pictures, shot, size } = sight;
    if (this.fallback) {
      const facing = nearestQuarter(shot.yaw);
      pictures.forEach((picture, index) => {
        this.#panes[index].surface.replaceChildren(...drawPlans(picture, extent, { facing, letters }, size));
      });
      return;
    }
    this.#pointToBuilder(sight);
    await this.#frames.show(sight);
  }
}
