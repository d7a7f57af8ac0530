/** Live job cards, for templates/jobs/live.html. */

import { ApiError, api } from "./lib/api.js";
import { find, h, pageData, toast } from "./lib/dom.js";
import { showFollowing } from "./lib/following.js";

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
 * @property {boolean} cancelling
 * @property {string} obstacle
 * @property {string} url
 * @property {string | null} cancel_url
 * @property {string | null} retry_url
 * @property {string | null} result_url
 */

const POLL_MS = 700;
/** @type {(keyof Job)[]} */
const SHAPING = ["state", "no_worker", "cancelling", "obstacle"];
const list = find("#jobs");
/** @type {Job[]} */
const jobs = pageData("jobs-data");
const cards = jobs.map(() => list.appendChild(h("section", { class: "card job" })));

/** @param {Job} job */
function progressText({ state, stage, done, total, cancelling }) {
  if (cancelling) return "Asked to stop. If it is already saving its result, it will finish instead.";
  if (state === "queued") return "Waiting for a worker.";
  const count = total ? `${done.toLocaleString()} of ${total.toLocaleString()}` : done > 0 && done.toLocaleString();
  return [stage || "Starting", count].filter(Boolean).join(": ");
}

/**
 * A refusal means that the card is out of date, so the job is read again.
 * @param {number} index
 * @param {string} url
 */
async function ask(index, url) {
  const next = await api(url, {}).catch((error) => {
    toast(error.message);
    return api(jobs[index].url).catch(() => jobs[index]);
  });
  draw(index);
  update(index, next);
}

/** @param {number} index */
function actions(index) {
  const job = jobs[index];
  /** @type {(label: string, busy: string, url: string | null) => HTMLElement | false} */
  const button = (label, busy, url) => {
    if (!url || !("controls" in list.dataset)) return false;
    const element = h("button", { class: "small" }, label);
    element.addEventListener("click", () => {
      element.textContent = busy;
      element.toggleAttribute("disabled", true);
      ask(index, url);
    });
    return element;
  };
  const elsewhere = job.state === "done" && job.result_url !== location.pathname && job.result_url;
  return [
    !job.cancelling && button("Cancel", "Cancelling…", job.cancel_url),
    button("Try again", "Starting…", job.retry_url),
    elsewhere && h("a", { class: "button small", href: elsewhere }, "Open"),
  ];
}

/** @param {number} index */
function draw(index) {
  const job = jobs[index];
  const started = new Date(job.created).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
  const badge = h("span", { class: `badge ${job.state}` }, job.cancelling ? "cancelling" : job.state);
  const heading = [h("h2", {}, job.title), badge];
  const parts = [h("div", { class: "row" }, heading, h("span", { class: "note push" }, started), actions(index))];
  if (job.no_worker) {
    const command = h("code", {}, "blocktalk worker");
    parts.push(h("p", { class: "notice warning" }, "No worker is running. Start one with ", command, "."));
  } else if (job.cancel_url) {
    parts.push(h("div", { class: "stack" }, h("progress", { "aria-label": job.title }), h("p", { class: "note" })));
  }
  if (job.message)
    parts.push(h("p", { class: `job-message${job.state === "failed" ? " notice error" : ""}` }, job.message));
  if (job.obstacle && job.obstacle !== job.message) parts.push(h("p", { class: "note" }, job.obstacle));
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
  if (old === job || SHAPING.some((name) => old[name] !== job[name])) draw(index);
  const bar = cards[index].querySelector("progress");
  if (job.total) bar?.setAttribute("value", String(job.done / job.total));
  else bar?.removeAttribute("value");
  bar?.nextElementSibling?.replaceChildren(progressText(job));
  const over = list.dataset.reload === "always" ? ["done", "failed", "cancelled"] : ["done"];
  if (old.cancel_url && "reload" in list.dataset && jobs.every(({ state }) => over.includes(state))) location.reload();
}

async function poll() {
  try {
    for (const [index, job] of jobs.entries()) {
      if (job.cancel_url) update(index, await api(job.url));
    }
    showFollowing(list, null);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    showFollowing(list, error.status);
  }
  setTimeout(poll, POLL_MS);
}

for (const [index, job] of jobs.entries()) update(index, job);
poll();
