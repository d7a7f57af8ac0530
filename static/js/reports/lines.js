/** A report's chart of lines, each in a band that shows its intervals. */

import { escapeText } from "../lib/plotly.js";
import { GRID } from "./chart.js";

export const LINES_PX = 340;
const DASHES = ["solid", "dash", "dot", "dashdot"];

/**
 * @param {import("./bars.js").Chart} chart
 * @param {string} ink
 */
export function lineFigure({ axis, span, along, places, series }, ink) {
  const traces = series.flatMap(({ name, colour, bars }, index) => {
    const shared = { type: "scatter", mode: "lines", legendgroup: String(index) };
    const band = {
      x: [...places, ...[...places].reverse()],
      y: [...bars.map(({ high, value }) => high ?? value), ...bars.map(({ low, value }) => low ?? value).reverse()],
      fill: "toself",
      fillcolor: `${colour}26`,
      line: { width: 0 },
      hoverinfo: "skip",
      showlegend: false,
    };
    const line = {
      name: escapeText(name),
      x: places,
      y: bars.map(({ value }) => value),
      line: { color: colour, dash: DASHES[index % DASHES.length] },
      hovertext: bars.map(({ text }, at) => escapeText(`${name}, at ${places[at]}: ${text}%`)),
      hoverinfo: "text",
    };
    return [band, line].map((trace) => ({ ...shared, ...trace }));
  });
  const frame = { gridcolor: GRID, zerolinecolor: ink, fixedrange: true, ticklabelstandoff: 5 };
  const layout = {
    height: LINES_PX,
    margin: { t: 30, r: 15, b: 45, l: 55 },
    showlegend: series.length > 1,
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
    xaxis: { ...frame, title: { text: escapeText(along) } },
    yaxis: { ...frame, title: { text: escapeText(axis) }, range: [-2, span[1] * 1.02] },
  };
  return { traces, layout };
}
