/** The waiting room. Each request says that the person is still here, and may be answered with a game. */

import { ApiError, api, beforeRetry } from "../lib/api.js";
import { find } from "../lib/dom.js";

const POLL_MS = 1500;
const form = find("[data-visit]");
const address = form.dataset.visit ?? "";
let isLeaving = false;

/** @param {string} page It replaces this one, so that Back does not lead into the queue again. */
function go(page) {
  isLeaving = true;
  location.replace(page);
}

/** @param {number} seconds */
function showTimeLeft(seconds) {
  const whole = Math.max(0, Math.round(seconds));
  find("#time-left").textContent = `, of which ${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")} remain`;
}

async function wait() {
  const trouble = find("#trouble");
  while (!isLeaving) {
    try {
      const standing = await api(address, { action: "wait" });
      if (isLeaving) return;
      if (standing.stage !== "waiting") return go(standing.page);
      trouble.hidden = true;
      showTimeLeft(standing.seconds_left);
      // Browsers slow a hidden tab's chain of timers to one a minute, but not a timer that follows a request.
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (error.status === 401) return go(location.pathname);
      const advice = error.isPassing ? "Trying again." : "You can no longer play here.";
      Object.assign(trouble, { textContent: `${error.message} ${advice}`, hidden: false });
      if (!error.isPassing) return;
      await beforeRetry();
    }
  }
}

if (form.dataset.starts === undefined) {
  form.addEventListener("submit", () => {
    isLeaving = true;
  });
  // Nobody is paired with a tab that has been closed.
  addEventListener("pagehide", () => {
    if (!isLeaving) api(address, { action: "away" }, "POST", { outlives: true }).catch(() => null);
    isLeaving = true;
  });
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
  wait();
} else {
  // If this fails, the page's own button is still there.
  api(address, { action: "start" }).then(
    (standing) => go(standing.page),
    () => null,
  );
}
