/** Hearing of a game as it goes on, through whatever breaks the connection. */

import { ApiError, api, beforeRetry } from "../lib/api.js";

/** @import { Course, Match, Update } from "./course.js" */

/**
 * @typedef {object} Listeners
 * @property {(update: Update) => void} updated
 * @property {() => void} beat The server asks whether the player is still there.
 * @property {(trouble: ApiError | null) => void} troubled Why nothing is heard, or null once something is.
 */

const SILENCE_MS = 12_000; // the server beats every five seconds, and a dead connection raises no error
const GRACE_MS = 1500; // the server ends each stream after a minute, and the browser asks again at once

/** Resolves when the game has ended, or the stream has failed. @param {string} url @param {Listeners} listeners */
function listen(url, { updated, beat, troubled }) {
  const source = new EventSource(url);
  return new Promise((resolve) => {
    let timer = 0;
    const stop = () => {
      clearTimeout(timer);
      source.close();
      resolve(null);
    };
    /** @param {number} delay */
    const stopAfter = (delay) => {
      clearTimeout(timer);
      timer = setTimeout(stop, delay);
    };
    stopAfter(SILENCE_MS);
    let isBroken = false;
    source.addEventListener("message", ({ data }) => {
      const update = JSON.parse(data);
      isBroken = false;
      stopAfter(SILENCE_MS);
      troubled(null);
      updated(update);
      if (update.ending) stop();
    });
    source.addEventListener("beat", () => {
      stopAfter(SILENCE_MS);
      beat();
    });
    source.addEventListener("error", () => {
      if (source.readyState === EventSource.CLOSED) stop();
      else if (!isBroken) stopAfter(GRACE_MS);
      isBroken = true;
    });
  });
}

/**
 * It goes on until the game ends, or is closed to this person.
 * @param {Match["urls"]} urls @param {Course} course @param {Listeners} listeners
 */
export async function follow(urls, course, listeners) {
  while (!course.latest.ending) {
    await listen(`${urls.stream}?first=${course.steps.length}`, listeners);
    // A stream does not say why it failed. Asking also keeps the game going where no stream gets through.
    while (!course.latest.ending) {
      const reply = await api(urls.match).catch((error) => error);
      const trouble = reply instanceof ApiError ? reply : null;
      listeners.troubled(trouble);
      if (trouble && !trouble.isPassing) return;
      if (!trouble) {
        listeners.updated(reply.update);
        listeners.beat();
      }
      await beforeRetry();
      if (!trouble) break;
    }
  }
}
