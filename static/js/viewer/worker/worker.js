/** Draws the 3D view with Plotly, on a thread of its own, so that no key waits for it. */

import { canvas, gl } from "./canvas.js";
import "./page.js";

/** @import { Frame } from "../painter.js" */

const PLOTLY = "../../../plotly/plotly.min.js";

/** @param {string} failure Why nothing more will be drawn. */
const giveUp = (failure) => postMessage({ failure });

/** A browser without WebGL never downloads Plotly. */
async function start() {
  if (!gl) return giveUp("No WebGL");
  const loading = Promise.all([import(PLOTLY), import("./plot.js")]);
  return loading.then(
    ([, { drawFrame }]) => drawFrame,
    (error) => {
      console.warn(error);
      giveUp("The 3D view did not load");
    },
  );
}

const starting = start();
canvas.addEventListener("webglcontextlost", () => giveUp("The browser stopped WebGL"));

addEventListener("message", async (/** @type {MessageEvent<Frame>} */ { data }) => {
  const drawFrame = await starting;
  if (!drawFrame) return;
  try {
    const images = await drawFrame(data);
    postMessage({ images }, { transfer: images });
  } catch (error) {
    console.warn(error);
    giveUp("The 3D view failed");
  }
});
