import { painted } from "../lib/dom.js";

/**
 * Wrap slow work so that any number of requests lead to one run, after the browser has painted the page.
 * Runs never overlap, and one always follows the last request.
 * @param {() => Promise<void>} work
 * @param {(busy: boolean) => void} onBusy
 */
export function coalesce(work, onBusy) {
  let wanted = false;
  let running = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    onBusy(true);
    try {
      await painted();
      while (wanted) {
        wanted = false;
        await work();
        await painted();
      }
    } finally {
      running = false;
      onBusy(false);
    }
  };
}
