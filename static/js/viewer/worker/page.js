/**
 * Plotly expects a page, and a worker has none. This stands in for one: a tree of elements that is never shown.
 * Plotly keeps its SVG layers there, which stay empty, and draws the scene on the one real canvas.
 */

import { canvas, gl } from "./canvas.js";

const nothing = () => {};

/** Plotly turns the axes' labels into triangles even when they are hidden. Blank ones take no time. */
const BLANK_2D = {
  fillRect: nothing,
  fillText: nothing,
  measureText: () => ({ width: 0 }),
  getImageData: () => ({ data: new Uint8ClampedArray(4) }),
};

class Style {
  setProperty = nothing;
  removeProperty = nothing;
  getPropertyValue = () => "";
}

export class Element extends EventTarget {
  /** @type {Element | null} */
  parentNode = null;
  /** @type {Element[]} */
  childNodes = [];
  /** @type {Map<string, string>} */
  #attributes = new Map();
  style = new Style();
  sheet = { insertRule: nothing };

  constructor(tagName = "") {
    super();
    this.tagName = tagName;
  }

  get ownerDocument() {
    return page;
  }

  /** @param {string} name */
  getAttribute(name) {
    return this.#attributes.get(name) ?? null;
  }

  /** @param {string} name @param {unknown} value */
  setAttribute(name, value) {
    this.#attributes.set(name, String(value));
  }

  /** @param {string} _ @param {string} name @param {unknown} value */
  setAttributeNS(_, name, value) {
    this.setAttribute(name, value);
  }

  /** @param {string} name */
  removeAttribute(name) {
    this.#attributes.delete(name);
  }

  /** @param {Element} child */
  appendChild(child) {
    child.parentNode?.removeChild(child);
    child.parentNode = this;
    this.childNodes.push(child);
    return child;
  }

  /** Order means nothing where nothing is shown. @param {Element} child */
  insertBefore(child) {
    return this.appendChild(child);
  }

  /** @param {Element} child */
  removeChild(child) {
    this.childNodes = this.childNodes.filter((other) => other !== child);
    child.parentNode = null;
    return child;
  }

  /** @param {string} selector A tag and classes, as in `g.clips`. No other kind matches. */
  matches(selector) {
    const [tag, ...wanted] = selector.split(".");
    const classes = this.getAttribute("class")?.split(" ") ?? [];
    return (!tag || tag === this.tagName) && wanted.every((name) => classes.includes(name));
  }

  /** @param {string} selector @returns {Element[]} */
  querySelectorAll(selector) {
    return this.childNodes.flatMap((child) => {
      const below = child.querySelectorAll(selector);
      return child.matches(selector) ? [child, ...below] : below;
    });
  }

  /** @param {string} selector */
  querySelector(selector) {
    return this.querySelectorAll(selector)[0] ?? null;
  }

  getBoundingClientRect() {
    return new DOMRect(0, 0, innerWidth, innerHeight);
  }
}

/** Every canvas that Plotly makes is a handle on the real one. */
class Canvas extends Element {
  get width() {
    return canvas.width;
  }

  set width(_) {}

  get height() {
    return canvas.height;
  }

  set height(_) {}

  /** @param {string} kind */
  getContext(kind) {
    return kind === "2d" ? BLANK_2D : gl;
  }
}

class Document extends Element {
  documentElement = this.appendChild(new Element("html"));
  head = this.documentElement.appendChild(new Element("head"));
  body = this.documentElement.appendChild(new Element("body"));
  defaultView = globalThis;

  /** @param {string} tag */
  createElement = (tag) => (tag === "canvas" ? new Canvas(tag) : new Element(tag));
  /** @param {string} _ @param {string} tag */
  createElementNS = (_, tag) => this.createElement(tag);
  createTextNode = () => new Element();
  getElementById = () => null;
}

const page = new Document();

Object.assign(globalThis, {
  window: globalThis,
  document: page,
  Element,
  HTMLElement: Element,
  CSSStyleDeclaration: Style,
  DOMParser: class {},
  getComputedStyle: () => new Style(),
  // Plotly would look for changes in every frame. A scene is drawn only when the page asks for it.
  requestAnimationFrame: nothing,
});

/** Plotly sizes a static plot's canvas by the window. @param {number} width @param {number} height In pixels. */
export function resize(width, height) {
  Object.assign(globalThis, { innerWidth: width, innerHeight: height });
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
}

resize(1, 1);
