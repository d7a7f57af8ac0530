/** The report's charts. Each is drawn when it nears the screen, so the tables never wait for Plotly. */

import { pageData } from "../lib/dom.js";
import { escapeText, loadPlotly } from "../lib/plotly.js";

/** @typedef {{value: number | null, low: number | null, high: number | null, text: string}} Bar */
/** @typedef {{name: string, colour: string, bars: Bar[]}} Series */
/** @typedef {{key: string, axis: string, span: [number, number], categories: string[], series: Series[]}} Chart */

const BAR_PX = 15;
const GRID = "rgba(128, 128, 128, 0.25)";
const boxes = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("[data-chart]")]);
/** @type {Chart[]} */
const charts = boxes.length ? pageData("charts") : [];
const chartIn = new Map(boxes.map((box) => [box, charts.find(({ key }) => key === box.dataset.chart)]));

/** @param {Chart} chart */
const height = (chart) => 100 + chart.categories.length * (Math.max(chart.series.length, 2) * BAR_PX + 10);

/** @param {string} text */
const wrapped = (text) => (text.match(/\S.{0,29}(?=\s|$)|\S{30}/gu) ?? []).map(escapeText).join("<br>");

/** @type {(chart: Chart, series: Series, ink: string) => object} */
const trace = (chart, { name, colour, bars }, ink) => ({
  type: "bar",
  orientation: "h",
  name: escapeText(name),
  marker: { color: colour },
  // Positions, not names: Plotly would read a label such as "3" as a number.
  y: bars.map((_, index) => index),
  x: bars.map(({ value }) => value ?? 0),
  text: bars.map(({ value, text }) => (value === null ? text : "")),
  textposition: "outside",
  constraintext: "none",
  hovertext: bars.map(({ text }, index) => escapeText(`${name}, ${chart.categories[index]}: ${text}`)),
  hoverinfo: "text",
  error_x: {
    array: bars.map(({ value, high }) => (high === null ? null : high - (value ?? 0))),
    arrayminus: bars.map(({ value, low }) => (low === null ? null : (value ?? 0) - low)),
    color: ink,
    thickness: 1,
    width: 2,
  },
});

/** @param {HTMLElement} box */
async function draw(box) {
  const chart = chartIn.get(box);
  if (!chart) return;
  const plotly = await loadPlotly(document.body.dataset.plotly ?? "");
  const { color, fontFamily } = getComputedStyle(box);
  const [low, high] = chart.span;
  const tickvals = chart.categories.map((_, index) => index);
  const layout = {
    height: height(chart),
    margin: { t: 30, r: 10, b: 45, l: 10 },
    font: { color, family: fontFamily, size: 12 },
    paper_bgcolor: "rgba(0, 0, 0, 0)",
    plot_bgcolor: "rgba(0, 0, 0, 0)",
    showlegend: chart.series.length > 1,
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
    xaxis: {
      title: { text: escapeText(chart.axis) },
      range: [low * 1.05, high + (high - low) / 50],
      gridcolor: GRID,
      zerolinecolor: color,
      fixedrange: true,
    },
    yaxis: {
      tickvals,
      ticktext: chart.categories.map(wrapped),
      ticklabelstandoff: 6,
      range: [tickvals.length - 0.5, -0.5],
      automargin: true,
      fixedrange: true,
      showgrid: false,
      zeroline: false,
    },
  };
  const traces = chart.series.map((series) => trace(chart, series, color));
  await plotly.react(box, traces, layout, { displayModeBar: false, responsive: true });
  box.dataset.drawn = "";
}

const nearing = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      if (!isIntersecting || !(target instanceof HTMLElement)) continue;
      nearing.unobserve(target);
      draw(target).catch((error) => target.append(error.message));
    }
  },
  { rootMargin: "400px" },
);
for (const [box, chart] of chartIn) {
  // Its room is kept from the start, so that links to later sections land in the right place.
  if (chart) box.style.height = `${height(chart)}px`;
  nearing.observe(box);
}

const redraw = () => boxes.filter((box) => "drawn" in box.dataset).forEach(draw);
new MutationObserver(redraw).observe(document.documentElement, { attributeFilter: ["data-theme"] });
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
