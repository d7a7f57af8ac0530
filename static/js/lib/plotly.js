/** Loading plotly.js on demand, under a content security policy that allows no inline styles. */

import { h } from "./dom.js";

/** @type {Promise<any> | undefined} */
let loading;

/**
 * The `Plotly` object. The bundle is large, so it is fetched once, and only by a page that draws.
 * @returns {Promise<any>}
 */
export function loadPlotly() {
  loading ??= new Promise((resolve, reject) => {
    const restore = divertStyles();
    const script = h("script", { src: document.body.dataset.plotly, onload: finish, onerror: finish });
    function finish() {
      restore();
      const plotly = Reflect.get(window, "Plotly");
      if (plotly) return resolve(plotly);
      loading = undefined;
      script.remove();
      reject(new Error("Plotly could not be loaded."));
    }
    document.head.append(script);
  });
  return loading;
}

/**
 * The bundle adds two `<style>` elements as it starts. Hashes would allow them, but change with its version.
 * @returns {() => void} To call once it has started.
 */
function divertStyles() {
  // Plotly inserts its layout rules into the `sheet` of whatever has this id. The policy allows a constructed one.
  const id = "plotly.js-style-global";
  if (!document.getElementById(id)) {
    const sheet = new CSSStyleSheet();
    document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
    document.head.append(Object.assign(h("template", { id }), { sheet }));
  }
  // The other styles maps, which no page draws.
  document.head.appendChild = (node) => {
    if (!(node instanceof HTMLStyleElement)) document.head.append(node);
    return node;
  };
  return () => Reflect.deleteProperty(document.head, "appendChild");
}

/** @param {string} text Users' text, made safe for titles, labels and hover text, where Plotly reads tags. */
export function escapeText(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
