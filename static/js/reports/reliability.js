/** The reliability plot of a comparison of parsers: how often links of each confidence are right. */

import { find, pageData } from "../lib/dom.js";
import { escapeText, loadPlotly } from "../lib/plotly.js";

/** @typedef {{name: string, colour: string, bins: {links: number, confidence: number, right: number}[]}} Line */

const SYMBOLS = ["circle", "square", "diamond", "triangle-up", "cross", "x", "star", "pentagon"];
const box = find("#reliability-plot");
/** @type {Line[]} */
const lines = pageData("reliability-lines");
const most = Math.max(...lines.flatMap(({ bins }) => bins.map(({ links }) => links)));

/** @type {(line: Line, index: number) => object} */
const trace = ({ name, colour, bins }, index) => ({
  name: escapeText(name),
  mode: "lines+markers",
  x: bins.map(({ confidence }) => confidence),
  y: bins.map(({ right }) => right),
  line: { color: colour, width: 1.5 },
  marker: { symbol: SYMBOLS[index], size: bins.map(({ links }) => 4 + 16 * Math.sqrt(links / most)) },
  hovertext: bins.map(({ links, right }) => `${escapeText(name)}: ${right.toFixed(3)} of ${links} links are right`),
  hoverinfo: "text",
});

/** @param {string} text */
const axis = (text) => ({
  title: { text },
  range: [-0.02, 1.04],
  gridcolor: "rgba(128, 128, 128, 0.25)",
  zeroline: false,
  fixedrange: true,
});

const [diagonal, clear] = [{ type: "line", x0: 0, y0: 0, x1: 1, y1: 1, layer: "below" }, "rgba(0, 0, 0, 0)"];

async function draw() {
  const plotly = await loadPlotly(document.body.dataset.plotly ?? "");
  const { color, fontFamily: family } = getComputedStyle(box);
  const layout = {
    xaxis: axis("Mean confidence"),
    yaxis: axis("Share that is right"),
    shapes: [{ ...diagonal, line: { color, width: 1, dash: "dot" } }],
    showlegend: true,
    legend: { orientation: "h", y: 1, yanchor: "bottom", itemsizing: "constant" },
    margin: { t: 30, r: 10, b: 45, l: 50 },
    font: { color, family, size: 12 },
    plot_bgcolor: clear,
    paper_bgcolor: clear,
  };
  await plotly.react(box, lines.map(trace), layout, { responsive: true, displayModeBar: false });
}

draw().catch((error) => box.append(error.message));
new MutationObserver(draw).observe(document.documentElement, { attributeFilter: ["data-theme"] });
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
