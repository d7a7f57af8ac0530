/** Mouse and touch, as aiming and building. A drag is the camera's. */

import { watchDrags } from "../viewer/gestures.js";

const DOUBLE_CLICK_MS = 300;
const DOUBLE_CLICK_PIXELS = 4;
const BUILDING_BUTTONS = [0, 2]; // and not the wheel, or a mouse's Back and Forward

/** A Mac's Ctrl with a click is its right button. @param {MouseEvent} event */
export const meansPick = ({ button, shiftKey, ctrlKey }) => button === 2 || shiftKey || ctrlKey;

/** @param {PointerEvent} event @param {PointerEvent | null} before */
function repeats(event, before) {
  if (!before || meansPick(event) !== meansPick(before)) return false;
  const distance = Math.hypot(event.clientX - before.clientX, event.clientY - before.clientY);
  return event.timeStamp - before.timeStamp < DOUBLE_CLICK_MS && distance < DOUBLE_CLICK_PIXELS;
}

/**
 * A finger aims while it is down, and builds when it is lifted. A double click builds once.
 * @param {HTMLElement} surface
 * @param {(event: PointerEvent | null) => void} aim
 * @param {(event: PointerEvent) => void} build
 */
export function bindPointer(surface, aim, build) {
  const isDrag = watchDrags(surface);
  let isDown = false;
  /** @type {PointerEvent | null} */
  let built = null;
  surface.addEventListener("pointerdown", (event) => {
    isDown = true;
    aim(isDrag() ? null : event);
  });
  surface.addEventListener("pointermove", (event) => aim(event.buttons && isDrag() ? null : event));
  surface.addEventListener("pointerup", (event) => {
    if (isDown && !isDrag() && BUILDING_BUTTONS.includes(event.button) && !repeats(event, built)) {
      built = event;
      build(event);
    }
    isDown = false;
  });
  surface.addEventListener("pointerleave", () => {
    isDown = false;
    aim(null);
  });
  surface.addEventListener("contextmenu", (event) => event.preventDefault());
}
