/** Fetching a scene for a viewer. */

import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";

/**
 * @param {string} url
 * @param {HTMLElement} element Says why, if the scene does not come.
 * @returns {Promise<import("./scene.js").Scene | void>}
 */
export const fetchScene = (url, element) =>
  api(url).catch(({ message }) => {
    const text = `The game cannot be shown. ${message} Reload to try again.`;
    element.replaceChildren(h("p", { class: "notice error", role: "alert" }, text));
  });
