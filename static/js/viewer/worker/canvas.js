/** The one canvas that all panes are drawn on, in turn, so that they share a context and its shaders. */

export const canvas = new OffscreenCanvas(1, 1);
export const gl = canvas.getContext("webgl", { antialias: true });

const real = WebGLRenderingContext.prototype;
let isWanted = false;
let isOnCanvas = true;

// Plotly draws a scene whenever it is updated, and again into a hidden buffer that it reads back for hovering.
// Only the drawing that `photograph` asks for is let through.
if (gl) {
  gl.bindFramebuffer = (target, buffer) => {
    isOnCanvas = !buffer;
    real.bindFramebuffer.call(gl, target, buffer);
  };
  gl.clear = (mask) => isWanted && isOnCanvas && real.clear.call(gl, mask);
  gl.drawArrays = (...given) => isWanted && isOnCanvas && real.drawArrays.apply(gl, given);
  gl.readPixels = () => {};
}

/** @param {() => void} draw @returns {ImageBitmap} What it has drawn. */
export function photograph(draw) {
  isWanted = true;
  draw();
  isWanted = false;
  // Reading a pixel waits until the drawing is done. The page's own frames would otherwise wait for it.
  real.readPixels.call(gl, 0, 0, 1, 1, real.RGBA, real.UNSIGNED_BYTE, new Uint8Array(4));
  return canvas.transferToImageBitmap();
}
