/** The one canvas that all panes are drawn on, in turn, so that they share a context and its shaders. */

export const canvas = new OffscreenCanvas(1, 1);
export const gl = canvas.getContext("webgl", { antialias: true });

const real = WebGLRenderingContext.prototype;
let isWanted = false;
let isOnCanvas = true;

// Plotly works out the light on every pixel, though ours is baked into the colours. With no GPU, that is nine tenths
// of a drawing. `kspecular` is always 0. The other branch keeps a driver from dropping inputs that Plotly then sets.
const LIT = /void main\(\) \{(?=[^}]*\bf_normal\b).*\bkspecular\b.*\bgl_FragColor\b.*/s;
const UNLIT = "void main() { gl_FragColor = kspecular > 0.0 ? vec4(f_normal, f_uv.x) : f_color; }";

if (gl) {
  gl.shaderSource = (shader, source) => real.shaderSource.call(gl, shader, source.replace(LIT, UNLIT));
  // Plotly draws a scene whenever it is updated, and again into a hidden buffer that it reads back for hovering.
  // Only the drawing that `photograph` asks for is let through.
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
