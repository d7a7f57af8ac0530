/** The reliability plot of a comparison of parsers: how often links of each confidence are right. */

import { find, pageData } from "../lib/dom.js";
import { escapeText } from "../lib/plotly.js";
import { GRID, plot } from "./chart.js";

/** @typedef {{name: string, colour: string, links: number[], confidence: number[], right: number[]}} Line */

const SYMBOLS = ["circle", "square", "diamond", "triangle-up", "cross", "x", "star", "pentagon"];
/** @type {Line[]} */
const lines = pageData("reliability-lines");
const most = Math.max(...lines.flatMap(({ links }) => links));

/** @type {(line: Line, index: number) => object} */
const trace = ({ name, colour, links, confidence, right }, index) => ({
  name: escapeText(name),
  mode: "lines+markers",
  x: confidence,
  y: right,
  line: { color: colour, width: 1.5 },
  marker: { symbol: SYMBOLS[index], size: links.map((count) => 4 + 16 * Math.sqrt(count / most)) },
  hovertext: right.map((share, bin) => `${escapeText(name)}: ${share.toFixed(3)} of ${links[bin]} links are right`),
  hoverinfo: "text",
});

/** @param {string} text */
const axis = (text) => ({
  title: { text },
  range: [-0.02, 1.04],
  gridcolor: GRID,
  zeroline: false,
  fixedrange: true,
});

plot(find("#reliability-plot"), (ink) => ({
  traces: lines.map(trace),
  layout: {
    xaxis: axis("Mean confidence"),
    yaxis: axis("Share that is right"),
    shapes: [{ type: "line", x0: 0, y0: 0, x1: 1, y1: 1, layer: "below", line: { color: ink, width: 1, dash: "dot" } }],
    showlegend: true,
    legend: { orientation: "h", y: 1, yanchor: "bottom", itemsizing: "constant" },
    margin: { t: 30, r: 10, b: 45, l: 50 },
  },
}));
