/** One pane's Plotly scene. */

import { positionOf } from "./camera.js";
import { toPlotly } from "./mesh.js";
import { buildModel } from "./model.js";
import { scale } from "./space.js";

/** @import { Shot } from "./camera.js" */
/** @import { Look } from "./model.js" */
/** @import { Picture } from "./picture.js" */

const UNIT = 0.1; // a block's side in the camera's coordinates
const RANGE = 128; // anything beyond the axes vanishes, and Builders have strayed to 52

/** Asked first, so that a browser without WebGL never downloads Plotly. */
export function hasWebGl() {
  const context = document.createElement("canvas").getContext("webgl");
  context?.getExtension("WEBGL_lose_context")?.loseContext();
  return Boolean(context);
}

/** @param {Shot} shot @param {number} width @param {number} height */
function layoutOf(shot, width, height) {
  const axis = () => ({ visible: false, range: [-RANGE, RANGE], showspikes: false });
  const side = 2 * RANGE * UNIT;
  return {
    width,
    height,
    margin: { l: 0, r: 0, t: 0, b: 0 },
    paper_bgcolor: "rgba(0,0,0,0)",
    scene: {
      xaxis: axis(),
      yaxis: axis(),
      zaxis: axis(),
      aspectmode: "manual",
      aspectratio: { x: side, y: side, z: side },
      dragmode: false,
      hovermode: false,
      camera: {
        eye: toPlotly(scale(positionOf(shot), UNIT)),
        center: toPlotly(scale(shot.centre, UNIT)),
        up: toPlotly([0, 1, 0]),
      },
    },
  };
}

export class Plot {
  #element;
  #model = "";
  #view = "";
  /** @type {object[]} */
  #data = [];

  /** @param {HTMLElement} element */
  constructor(element) {
    this.#element = element;
  }

  /**
   * @param {any} plotly
   * @param {Picture} picture
   * @param {Look} look
   * @param {Shot} shot
   * @param {{width: number, height: number}} size
   */
  async draw(plotly, picture, look, shot, { width, height }) {
    // Most steps leave the target as it was, and moving the camera leaves both models.
    const model = JSON.stringify([picture, [...picture.world.values()], look]);
    const view = JSON.stringify([shot, width, height, devicePixelRatio]);
    if (model === this.#model && view === this.#view) return;
    if (model !== this.#model) this.#data = [buildModel(picture, look)];
    [this.#model, this.#view] = [model, view];
    const config = {
      displayModeBar: false,
      scrollZoom: false,
      plotGlPixelRatio: Math.min(2, Math.max(1, devicePixelRatio)),
    };
    await plotly.react(this.#element, this.#data, layoutOf(shot, width, height), config);
    // Plotly resolves even when it has drawn nothing.
    if (this.#element.querySelector(".no-webgl")) throw new Error("WebGL could not be started.");
  }
}
