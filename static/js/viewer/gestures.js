/** Mouse, wheel and touch, as movements of the camera. */

/** @import { Viewpoint } from "./camera.js" */

const DEGREES_A_PIXEL = 0.4;
const SIDEWAYS_PIXELS = 8;
const TREMOR_PIXELS = 5;

/** Returns a test of whether the latest press has become a drag. @param {HTMLElement} surface */
export function watchDrags(surface) {
  let start = [0, 0];
  let isDrag = false;
  surface.addEventListener("pointerdown", ({ clientX, clientY, isPrimary }) => {
    start = [clientX, clientY];
    isDrag = !isPrimary;
  });
  surface.addEventListener("pointermove", ({ clientX, clientY, buttons, pointerType }) => {
    const leeway = TREMOR_PIXELS * (pointerType === "touch" ? 2 : 1);
    isDrag ||= buttons > 0 && Math.hypot(clientX - start[0], clientY - start[1]) > leeway;
  });
  return () => isDrag;
}

/** A click that ends a drag is no tap. @param {HTMLElement} surface @param {(event: MouseEvent) => void} tapped */
export function bindTaps(surface, tapped) {
  const isDrag = watchDrags(surface);
  surface.addEventListener("click", (event) => isDrag() || tapped(event));
}

/**
 * One pointer orbits, or pans with Shift or another button. Two pinch and pan.
 * @param {HTMLElement} surface
 * @param {Viewpoint} camera
 * @param {() => void} moved
 */
export function bindGestures(surface, camera, moved) {
  /** @type {Map<number, {x: number, y: number}>} */
  const pointers = new Map();
  /** Whether the finger may yet turn out to be scrolling the page, which must leave the camera alone. */
  let undecided = false;
  const isDrag = watchDrags(surface);
  /** @param {number} dx @param {number} dy */
  const pan = (dx, dy) => camera.pan(dx / surface.clientHeight, dy / surface.clientHeight);

  surface.addEventListener("pointerdown", (event) => {
    surface.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, { x: event.clientX, y: event.clientY });
    const pageScrolls = getComputedStyle(surface).touchAction !== "none";
    undecided = pageScrolls && event.pointerType === "touch" && pointers.size === 1;
  });
  surface.addEventListener("pointermove", (event) => {
    const from = pointers.get(event.pointerId);
    if (!from) return;
    const to = { x: event.clientX, y: event.clientY };
    const [dx, dy] = [to.x - from.x, to.y - from.y];
    if (undecided && Math.abs(dx) < Math.max(SIDEWAYS_PIXELS, Math.abs(dy))) return;
    undecided = false;
    // The tremor of a click must not move the picture from under it, or leave the top or the Builder's view.
    if (!isDrag()) return;
    pointers.set(event.pointerId, to);
    const other = [...pointers.values()].find((point) => point !== to);
    if (other) {
      const [before, after] = [from, to].map(({ x, y }) => Math.max(1, Math.hypot(x - other.x, y - other.y)));
      camera.zoom(after / before);
      pan(dx / 2, dy / 2);
    } else if (event.shiftKey || event.buttons > 1) pan(dx, dy);
    else camera.orbit(dx * DEGREES_A_PIXEL, dy * DEGREES_A_PIXEL);
    moved();
  });
  for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
    surface.addEventListener(type, (event) => pointers.delete(event.pointerId));
  }
  surface.addEventListener("contextmenu", (event) => event.preventDefault());
  surface.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 32);
      // A pinch on a trackpad arrives as a wheel with Ctrl, in much smaller steps.
      camera.zoom(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.0015)));
      moved();
    },
    { passive: false },
  );
}
