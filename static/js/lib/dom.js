/** Building and finding elements. Strings always become text nodes, so users' text stays text. */

/** @typedef {Node | string | number | false | null | undefined} Child */

/**
 * `onclick` and the like become listeners. `false`, `null` and `undefined` leave an attribute out.
 * @template {Element} E
 * @param {E} element
 * @param {Record<string, unknown>} attributes
 * @param {(Child | Child[])[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value !== null && value !== undefined) element.setAttribute(name, String(value));
  }
  for (const child of children.flat()) {
    if (child || child === 0) element.append(typeof child === "number" ? String(child) : child);
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Record<string, unknown>} [attributes]
 * @param {...(Child | Child[])} children
 */
export function h(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} K
 * @param {K} tag
 * @param {Record<string, unknown>} [attributes]
 * @param {...(Child | Child[])} children
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * An element that the template must contain.
 * @param {string} selector
 * @param {ParentNode} [root]
 */
export function find(selector, root = document) {
  const element = root.querySelector(selector);
  if (!(element instanceof HTMLElement)) throw new Error(`The page has no ${selector}.`);
  return element;
}

/** Resolves once the browser has painted its next frame. */
export const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

/**
 * What the template passed with `json_script`. Every URL reaches a script this way or in a reply.
 * @param {string} id
 * @returns {any}
 */
export function pageData(id) {
  return JSON.parse(find(`#${id}`).textContent ?? "null");
}

/**
 * Open a modal dialog, which leaves the page when it closes.
 * @param {string} title
 * @param {...(Child | Child[])} children
 */
export function openDialog(title, ...children) {
  const close = h("button", { class: "quiet push", onclick: () => dialog.close() }, "Close", h("kbd", {}, "Esc"));
  const dialog = h(
    "dialog",
    { "aria-label": title, onclose: () => dialog.remove() },
    h("div", { class: "stack" }, h("div", { class: "row" }, h("h2", {}, title), close), ...children),
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** @param {string} message A remark that needs no answer. */
export function toast(message) {
  document.querySelector(".toast")?.remove();
  const element = h("div", { class: "toast", role: "status" }, message);
  document.body.append(element);
  setTimeout(() => element.remove(), 4000);
}
