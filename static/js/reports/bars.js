/** The reports' charts. Each is drawn when it nears the screen, so the tables never wait for Plotly. */

import { pageData } from "../lib/dom.js";
import { escapeText } from "../lib/plotly.js";
import { GRID, plot } from "./chart.js";
import { LINES_PX, lineFigure } from "./lines.js";

/** @typedef {{value: number | null, low: number | null, high: number | null, text: string}} Bar */
/** @typedef {{name: string, colour: string, bars: Bar[]}} Series */
/** @typedef {{axis: string, span: [number, number], along: string, places: number[]}} Axes */
/** @typedef {Axes & {key: string, categories: string[], series: Series[]}} Chart */

const BAR_PX = 15;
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

/**
 * @param {Chart} chart
 * @param {string} ink
 */
function figure(chart, ink) {
  const [low, high] = chart.span;
  const tickvals = chart.categories.map((_, index) => index);
  const layout = {
    height: height(chart),
    margin: { t: 30, r: 10, b: 45, l: 10 },
    showlegend: chart.series.length > 1,
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
    xaxis: {
      title: { text: escapeText(chart.axis) },
      range: [low * 1.05, high + (high - low) / 50],
      gridcolor: GRID,
      zerolinecolor: ink,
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
  return { traces: chart.series.map((series) => trace(chart, series, ink)), layout };
}

const nearing = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      const box = /** @type {HTMLElement} */ (target);
      const chart = chartIn.get(box);
      if (!isIntersecting || !chart) continue;
      nearing.unobserve(box);
      plot(box, (ink) => (chart.along ? lineFigure : figure)(chart, ink));
    }
  },
  { rootMargin: "400px" },
);
for (const [box, chart] of chartIn) {
  // Its room is kept from the start, so that links to later sections land in the right place.
  if (chart) box.style.height = `${chart.along ? LINES_PX : height(chart)}px`;
  nearing.observe(box);
}
