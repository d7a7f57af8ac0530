/** The panes' canvases. Only what has changed is drawn, and what was drawn ahead is shown with no wait. */

import { paint } from "./painter.js";

/** @import { Shot, Size } from "./camera.js" */
/** @import { Picture } from "./picture.js" */
/** @import { Look } from "./worker/model.js" */
/** @typedef {{pictures: Picture[], look: Look, shot: Shot, size: Size}} Sight */

/** @param {Sight} sight Panes with equal keys are equal in every pixel. */
function frameOf({ pictures, look, shot, size }) {
  const ratio = Math.min(2, Math.max(1, devicePixelRatio));
  const [width, height] = [size.width, size.height].map((side) => Math.ceil(side * ratio));
  const view = JSON.stringify([shot, width, height]);
  const panes = pictures.map((picture, index) => {
    const model = JSON.stringify([picture, [...picture.world.values()], look]);
    return { index, picture, model, key: model + view };
  });
  return { panes, look, shot, width, height };
}

export class Frames {
  #boxes;
  /** The key of what each pane shows. @type {string[]} */
  #shown = [];
  /** By key. @type {Map<string, ImageBitmap>} */
  #ahead = new Map();
  /** The keys that were last asked for ahead. */
  #expected = "";
  #drawingAhead = Promise.resolve();
  #wipes = 0;

  /** @param {HTMLElement[]} boxes One for each pane. Each stays empty until there is something to show. */
  constructor(boxes) {
    this.#boxes = boxes;
  }

  /** Show what was drawn ahead, if all panes were. @param {Sight} sight @returns {boolean} Whether they were. */
  showAtOnce(sight) {
    if (!this.#ahead.size) return false;
    const { panes } = frameOf(sight);
    const images = panes.flatMap(({ key }) => this.#ahead.get(key) ?? []);
    if (images.length < panes.length) return false;
    this.#ahead.clear(); // an image can be shown only once
    this.#expected = "";
    this.#put(panes, images);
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

  /** @param {Sight} sight */
  drawAhead(sight) {
    const frame = frameOf(sight);
    const keys = frame.panes.map(({ key }) => key);
    if (keys.join() === this.#expected) return;
    this.#expected = keys.join();
    this.#drawingAhead = paint(frame).then((images) => {
      for (const old of this.#ahead.values()) old.close();
      this.#ahead = new Map(images.map((image, index) => [keys[index], image]));
    });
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
