/** Keeps the rows, and all that depends on which of them are on screen, in step with the store. */

import { find } from "../lib/dom.js";
import { Arcs } from "./arcs.js";
import { showFarEnds } from "./far-ends.js";
import { createOverview } from "./overview.js";

/** @param {import("./store.js").Store} store @param {import("./rows.js").Rows} rows */
export function drawSheet(store, rows) {
  const { scroller, list } = rows;
  const arcs = new Arcs(store, rows);
  const showOverview = createOverview(find("#overview"), store, rows);
  let drawnAt = 0;
  let measured = /** @type {unknown} */ (null);

  function showScreen() {
    drawnAt = scroller.scrollTop;
    const [first, last] = rows.onScreen();
    arcs.render(first, last);
    showFarEnds(store, rows, first, last);
    showOverview(first, last);
    rows.showDistances(first, last);
  }

  const resized = new ResizeObserver(() => {
    rows.holdPlace();
    showScreen();
  });
  resized.observe(scroller);
  scroller.addEventListener("scroll", () => scroller.scrollTop !== drawnAt && showScreen(), { passive: true });
  store.subscribe(() => {
    rows.render();
    showScreen();
    if (measured === store.outline) return;
    measured = store.outline;
    // A rebuilt row takes its true height only at the next layout, and the list as a whole may end up no different.
    resized.unobserve(list);
    resized.observe(list);
  });
}
