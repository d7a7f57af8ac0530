/** Live job cards, for templates/jobs/live.html. */

import { api } from "./lib/api.js";
import { find, h, pageData, toast } from "./lib/dom.js";

/**
 * @typedef {object} Job
 * @property {string} title
 * @property {"queued" | "running" | "done" | "failed" | "cancelled"} state
 * @property {string} stage
 * @property {number} done
 * @property {number | null} total
 * @property {string} message
 * @property {string} created
 * @property {boolean} no_worker
 * @property {string} url
 * @property {string | null} cancel_url
 * @property {string | null} retry_url
 * @property {string | null} result_url
 */

const POLL_MS = 700;
const list = find("#jobs");
/** @type {Job[]} */
const jobs = pageData("jobs-data");
const cards = jobs.map(() => list.appendChild(h("section", { class: "card job" })));

/** @param {Job} job */
function progressText({ state, stage, done, total }) {
  if (state === "queued") return "Waiting for a worker.";
  const count = total ? `${done.toLocaleString()} of ${total.toLocaleString()}` : done > 0 && done.toLocaleString();
  return [stage || "Starting", count].filter(Boolean).join(": ");
}

/** @param {number} index */
function actions(index) {
  const job = jobs[index];
  /** @type {(label: string, url: string | null) => HTMLElement | false} */
  const button = (label, url) => {
    if (!url || !("controls" in list.dataset)) return false;
    const onclick = () =>
      api(url, {}).then(
        (next) => update(index, next),
        (error) => toast(error.message),
      );
    return h("button", { class: "small", onclick }, label);
  };
  const elsewhere = job.state === "done" && job.result_url !== location.pathname && job.result_url;
  return [
    button("Cancel", job.cancel_url),
    button("Try again", job.retry_url),
    elsewhere && h("a", { class: "button small", href: elsewhere }, "Open"),
  ];
}

/** @param {number} index */
function draw(index) {
  const job = jobs[index];
  const started = new Date(job.created).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
  const heading = [h("h2", {}, job.title), h("span", { class: `badge ${job.state}` }, job.state)];
  const parts = [h("div", { class: "row" }, heading, h("span", { class: "note push" }, started), actions(index))];
  if (job.no_worker) {
    const command = h("code", {}, "blocktalk worker");
    parts.push(h("p", { class: "notice warning" }, "No worker is running. Start one with ", command, "."));
  } else if (job.cancel_url) {
    parts.push(h("div", { class: "stack" }, h("progress", { "aria-label": job.title }), h("p", { class: "note" })));
  }
  if (job.message)
    parts.push(h("p", { class: `job-message${job.state === "failed" ? " notice error" : ""}` }, job.message));
  cards[index].replaceChildren(...parts);
  cards[index].dataset.state = job.state;
}

/**
 * The card is rebuilt only when its state changes, so a click on Cancel is never lost to a redraw.
 * @param {number} index
 * @param {Job} job
 */
function update(index, job) {
  const old = jobs[index];
  jobs[index] = job;
  if (old === job || old.state !== job.state || old.no_worker !== job.no_worker) draw(index);
  const bar = cards[index].querySelector("progress");
  if (job.total) bar?.setAttribute("value", String(job.done / job.total));
  else bar?.removeAttribute("value");
  bar?.nextElementSibling?.replaceChildren(progressText(job));
  const over = list.dataset.reload === "always" ? ["done", "failed", "cancelled"] : ["done"];
  if (old.cancel_url && "reload" in list.dataset && jobs.every(({ state }) => over.includes(state))) location.reload();
}

async function poll() {
  for (const [index, job] of jobs.entries()) {
    // A failed poll is followed by the next one.
    if (job.cancel_url) await api(job.url).then((next) => update(index, next), console.debug);
  }
  setTimeout(poll, POLL_MS);
}

for (const [index, job] of jobs.entries()) update(index, job);
poll();
