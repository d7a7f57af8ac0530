/** The panes' canvases. Only what has changed is drawn, and what was drawn ahead is shown with no wait. */

import { paint } from "./painter.js";

/** @import { Shot, Size } from "./camera.js" */
/** @import { Picture } from "./picture.js" */
/** @import { Look } from "./worker/model.js" */

/**
 * @typedef {object} Sight
 * @property {Picture[]} pictures
 * @property {Look} look
 * @property {Shot} shot
 * @property {Size} size
 * @property {boolean} isKept Whether it is likely to be shown again.
 */

/** @param {Sight} sight Panes with equal keys are equal in every pixel. */
function frameOf({ pictures, look, shot, size }) {
  const ratio = Math.min(2, Math.max(1, devicePixelRatio));
  const [width, height] = [size.width, size.height].map((side) => Math.ceil(side * ratio));
  const view = JSON.stringify([shot, width, height]);
  const panes = pictures.map((picture, index) => {
    // The cursor lies over the drawing, so moving it draws nothing again.
    const model = JSON.stringify([{ ...picture, cursor: undefined }, [...picture.world.values()], look]);
    return { index, picture, model, key: model + view };
  });
  return { panes, look, shot, width, height };
}

/** Showing an image uses it up. @param {ImageBitmap} image */
function copyOf(image) {
  const canvas = new OffscreenCanvas(image.width, image.height);
  canvas.getContext("2d")?.drawImage(image, 0, 0);
  return canvas.transferToImageBitmap();
}

export class Frames {
  #boxes;
  /** The key of what each pane shows. @type {string[]} */
  #shown = [];
  /** By key. @type {Map<string, ImageBitmap>} */
  #ahead = new Map();
  /** @type {Promise<unknown>} */
  #drawingAhead = Promise.resolve();
  #isDrawingAhead = false;
  #wipes = 0;

  /** @param {HTMLElement[]} boxes One for each pane. Each stays empty until there is something to show. */
  constructor(boxes) {
    this.#boxes = boxes;
  }

  /** Show what was drawn ahead, if all panes were. @param {Sight} sight @returns {boolean} Whether they were. */
  showAtOnce(sight) {
    if (!this.#ahead.size) return false;
    const panes = frameOf(sight).panes.filter(({ index, key }) => key !== this.#shown[index]);
    const images = panes.flatMap(({ key }) => this.#ahead.get(key) ?? []);
    if (images.length < panes.length) return false;
    if (!sight.isKept) for (const { key } of panes) this.#ahead.delete(key);
    this.#put(panes, sight.isKept ? images.map(copyOf) : images);
    return true;
  }

  /** @param {Sight} sight */
  async show(sight) {
    const wipes = this.#wipes;
    await this.#drawingAhead;
    if (wipes !== this.#wipes || this.showAtOnce(sight)) return;
    const frame = frameOf(sight);
    // Most steps leave the target as it was.
    const panes = frame.panes.filter(({ index, key }) => key !== this.#shown[index]);
    if (!panes.length) return;
    const images = await paint({ ...frame, panes });
    if (wipes === this.#wipes) this.#put(panes, images);
  }

  /** Empty the panes. What is still being drawn for them will not be shown. */
  wipe() {
    this.#wipes += 1;
    this.#shown = [];
    for (const box of this.#boxes) {
      box.querySelector("canvas")?.getContext("bitmaprenderer")?.transferFromImageBitmap(null);
    }
  }

  /**
   * Draw the first of these that is not drawn yet, and forget all others.
   * @param {Sight[]} sights
   * @returns {Promise<boolean>} Whether it drew one.
   */
  async drawAhead(sights) {
    if (this.#isDrawingAhead) return false;
    const frames = sights.map(frameOf);
    const wanted = new Set(frames.flatMap(({ panes }) => panes.map(({ key }) => key)));
    for (const [key, image] of this.#ahead) {
      if (wanted.has(key)) continue;
      image.close();
      this.#ahead.delete(key);
    }
    const frame = frames.find(({ panes }) => panes.some(({ key }) => !this.#ahead.has(key)));
    if (!frame) return false;
    const panes = frame.panes.filter(({ key }) => !this.#ahead.has(key));
    this.#isDrawingAhead = true;
    const drawing = paint({ ...frame, panes }).then((images) => {
      for (const [number, image] of images.entries()) this.#ahead.set(panes[number].key, image);
      this.#isDrawingAhead = false;
      return images.length > 0;
    });
    this.#drawingAhead = drawing;
    return drawing;
  }

  /** @param {{index: number, key: string}[]} panes @param {ImageBitmap[]} images */
  #put(panes, images) {
    images.forEach((image, number) => {
      const { index, key } = panes[number];
      const box = this.#boxes[index];
      const canvas = box.querySelector("canvas") ?? box.appendChild(document.createElement("canvas"));
      Object.assign(canvas, { width: image.width, height: image.height });
      canvas.getContext("bitmaprenderer")?.transferFromImageBitmap(image);
      this.#shown[index] = key;
    });
  }
}
