/** The panes as Plotly scenes. */

import { positionOf } from "../camera.js";
import { sidesOf } from "../scene.js";
import { add, most, scale } from "../space.js";
import { photograph } from "./canvas.js";
import { toPlotly } from "./mesh.js";
import { buildModel, originOf } from "./model.js";
import { Element, resize } from "./page.js";

/** @import { Shot } from "../camera.js" */
/** @import { Frame } from "../painter.js" */
/** @import { Arena } from "../scene.js" */
/** @import { Vector } from "../space.js" */

const RANGE = 128; // anything beyond the axes vanishes, and Builders have strayed to 52
// Static plots share one canvas. Sizes here are in the screen's own pixels.
const CONFIG = { staticPlot: true, plotGlPixelRatio: 1 };

/** @param {Shot} shot @param {Arena} arena @param {number} width @param {number} height */
function layoutOf(shot, arena, width, height) {
  // A block's side in the camera's coordinates. From afar, larger ones would blur the depths of the coats of paint.
  const unit = 1 / Math.max(10, most(sidesOf(arena)));
  /** @param {Vector} point */
  const place = (point) => toPlotly(scale(add(point, originOf(arena), -1), unit));
  const axis = () => ({ visible: false, range: [-RANGE, RANGE], showspikes: false });
  const side = 2 * RANGE * unit;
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
        eye: place(positionOf(shot)),
        center: place(shot.centre),
        up: toPlotly([0, 1, 0]),
      },
    },
  };
}

/** @type {{element: any, model: string, data: object[]}[]} */
const plots = [0, 1].map(() => ({ element: new Element("div"), model: "", data: [] }));

/** @param {Frame} frame @returns {Promise<ImageBitmap[]>} One for each of its panes. */
export async function drawFrame({ panes, look, shot, width, height }) {
  resize(width, height);
  const images = [];
  for (const { index, picture, model } of panes) {
    const plot = plots[index];
    // Moving the camera leaves the model as it was.
    if (model !== plot.model) plot.data = [buildModel(picture, look)];
    plot.model = model;
    const layout = layoutOf(shot, look.arena, width, height);
    await Reflect.get(globalThis, "Plotly").react(plot.element, plot.data, layout, CONFIG);
    const { glplot } = plot.element._fullLayout.scene._scene;
    glplot.axes.enable = false; // hidden ones would still be drawn, with nothing to see
    images.push(photograph(glplot.redraw));
  }
  return images;
}
