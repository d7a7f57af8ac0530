/** The panes: arranging them in their box, and drawing them in 3D or else as plans. */

import { h } from "../lib/dom.js";
import { loadPlotly } from "../lib/plotly.js";
import { project } from "./camera.js";
import { coalesce } from "./coalesce.js";
import { bindGestures } from "./gestures.js";
import { onThemeChange, readPalette } from "./palette.js";
import { drawPlans } from "./plans.js";
import { hasWebGl, Plot } from "./plot.js";
import { eyeOf, nearestQuarter, RADIANS } from "./space.js";

/** @import { Camera, Shot } from "./camera.js" */
/** @import { Palette } from "./palette.js" */
/** @import { Picture } from "./picture.js" */
/** @import { Block, Pose } from "./scene.js" */
/** @typedef {{pictures: Picture[], extent: Block[], pose: Pose | null, letters: boolean}} Content */

const ARROWS = "→↗↑↖←↙↓↘";

function createPane() {
  const title = h("strong");
  const summary = h("span");
  const canvas = h("div", { "aria-hidden": "true" });
  const surface = h("div", { class: "viewer-surface" }, canvas);
  const away = h("span", { class: "viewer-away", "aria-hidden": "true" });
  const element = h("figure", { class: "viewer-pane" }, h("figcaption", {}, title, summary, away), surface);
  return { element, title, summary, away, surface, canvas, plot: new Plot(canvas) };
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
  /** @type {any} */
  #plotly;
  /** @type {Palette | null} */
  #palette = null;
  /** @type {Content | null} */
  #content = null;
  #request = coalesce(
    () => this.#draw(),
    (busy) => this.element.setAttribute("aria-busy", String(busy)),
  );

  /** @param {Camera} camera @param {() => void} changed Called on a gesture or a fallback. */
  constructor(camera, changed) {
    this.#camera = camera;
    this.#changed = changed;
    for (const { canvas } of this.#panes) {
      bindGestures(canvas, camera, changed);
      canvas.addEventListener("webglcontextlost", () => this.#fallBack("The browser stopped WebGL"), true);
    }
    new ResizeObserver(() => this.#request()).observe(this.element);
    onThemeChange(() => {
      this.#palette = null;
      this.#request();
    });
  }

  /** Captions change at once, and the drawing follows. @param {Content} content */
  show(content) {
    this.#content = content;
    this.#panes.forEach((pane, index) => {
      const picture = content.pictures[index];
      pane.element.hidden = !picture;
      pane.title.textContent = picture?.title ?? "";
      pane.summary.textContent = picture?.summary ?? "";
    });
    this.#request();
  }

  /** @param {string} reason */
  #fallBack(reason) {
    if (this.fallback) return;
    this.fallback = reason;
    // The plots are not purged: Plotly throws if that happens while it waits for a lost context.
    for (const { surface, away } of this.#panes) {
      away.textContent = "";
      // Tall structures make the plans scroll, which must be possible by keyboard.
      surface.tabIndex = 0;
    }
    this.#changed();
  }

  async #start() {
    if (!hasWebGl()) return this.#fallBack("No WebGL");
    try {
      this.#plotly = await loadPlotly();
    } catch {
      this.#fallBack("The 3D view did not load");
    }
  }

  async #draw() {
    if (this.#content && !this.#plotly && !this.fallback) await this.#start();
    const { clientWidth: width, clientHeight: height } = this.element;
    if (!this.#content || !width || !height) return;
    this.element.classList.toggle("stacked", height > 1.15 * width);

    const { pictures, extent, pose, letters } = this.#content;
    const { offsetWidth, offsetHeight } = this.#panes[0].surface;
    const size = { width: Math.max(10, offsetWidth), height: Math.max(10, offsetHeight) };
    const aspect = size.width / size.height;
    const shot = this.#camera.shot(extent, pose, size);
    const facing = nearestQuarter(shot.yaw);
    if (this.fallback) {
      pictures.forEach((picture, index) => {
        this.#panes[index].surface.replaceChildren(...drawPlans(picture, extent, { facing, letters }, size));
      });
      return;
    }
    this.#palette ??= readPalette(this.element);
    const look = {
      palette: this.#palette,
      letters,
      facing: letters ? facing : 0,
      avatar: this.#camera.view !== "builder",
    };
    try {
      for (const [index, picture] of pictures.entries()) {
        this.#panes[index].away.textContent = look.avatar ? whereabouts(picture.pose, shot, aspect) : "";
        await this.#panes[index].plot.draw(this.#plotly, picture, look, shot, size);
      }
    } catch (error) {
      console.warn(error);
      this.#fallBack("The 3D view failed");
    }
  }
}
