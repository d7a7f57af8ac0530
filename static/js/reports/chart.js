/** What the reports' charts share: the page's colours and type, in either theme. */

import { loadPlotly } from "../lib/plotly.js";

export const GRID = "rgba(128, 128, 128, 0.25)";
const CLEAR = "rgba(0, 0, 0, 0)";

/**
 * Draw a chart, and draw it again whenever the theme changes.
 * @param {HTMLElement} box
 * @param {(ink: string) => {traces: object[], layout: object}} figure Gets the colour of the page's text.
 */
export function plot(box, figure) {
  async function draw() {
    const plotly = await loadPlotly();
    const { color, fontFamily: family } = getComputedStyle(box);
    const { traces, layout } = figure(color);
    const theme = { font: { color, family, size: 12 }, paper_bgcolor: CLEAR, plot_bgcolor: CLEAR };
    await plotly.react(box, traces, { ...theme, ...layout }, { displayModeBar: false, responsive: true });
  }
  draw().catch((error) => box.append(error.message));
  new MutationObserver(draw).observe(document.documentElement, { attributeFilter: ["data-theme"] });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
}
