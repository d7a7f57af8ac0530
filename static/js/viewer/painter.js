/**
 * The page's end of the worker that draws. The worker starts as this module loads, and takes longer than all the rest
 * of a page. So this module imports nothing, and a page names it in its head.
 */

/** @import { Shot } from "./camera.js" */
/** @import { Picture } from "./picture.js" */
/** @import { Look } from "./worker/model.js" */

/**
 * @typedef {object} Frame What to draw.
 * @property {{index: number, picture: Picture, model: string}[]} panes Equal models look the same.
 * @property {Look} look
 * @property {Shot} shot
 * @property {number} width Of each pane, in the screen's own pixels.
 * @property {number} height
 */

/** @type {(reason: string) => void} */
let fail = () => {};
/** @type {(images: ImageBitmap[]) => void} */
let deliver = () => {};
/** @type {Worker | null} */
let worker = null;
/** @type {Promise<ImageBitmap[]>} */
let latest = Promise.resolve([]);

/** Resolves with the reason, if the time comes when nothing more can be drawn. @type {Promise<string>} */
export const failure = new Promise((resolve) => {
  fail = (reason) => {
    resolve(reason);
    worker?.terminate();
    worker = null;
    deliver([]);
  };
});

if (globalThis.OffscreenCanvas) {
  worker = new Worker(new URL("worker/worker.js", import.meta.url), { type: "module" });
  worker.onmessage = ({ data }) => (data.failure ? fail(data.failure) : deliver(data.images));
  worker.onerror = () => fail("The 3D view did not load");
} else fail("No WebGL");

/** @param {Frame} frame @returns {Promise<ImageBitmap[]>} */
function send(frame) {
  return new Promise((resolve) => {
    deliver = resolve;
    if (worker) worker.postMessage(frame);
    else resolve([]);
  });
}

/** One image for each of its panes, or none after a failure. Frames are drawn in turn. @param {Frame} frame */
export function paint(frame) {
  latest = latest.then(() => send(frame));
  return latest;
}
