/** The 3D view, which follows the selection. */

import { fetchScene } from "../viewer/fetch-scene.js";
import { Viewer } from "../viewer/viewer.js";
import { isAction } from "./graph.js";
import { CORRECTION } from "./outline.js";
import { Pointing } from "./pointing.js";

/** @import { Link, Unit } from "./graph.js" */
/** @import { Outline } from "./outline.js" */
/** @import { Store } from "./store.js" */

const REST_MS = 120; // drawing is slow, so it waits until the keys rest

/** @param {Unit[]} units */
const movesOf = (units) => units.flatMap(({ moves = [] }) => moves.filter((move) => move !== null));

/** @param {Outline} outline @param {number} index The step after a row, or after the last one above it that the game holds. */
function stepAfter(outline, index) {
  for (let at = index; at >= 0; at--) {
    const { units } = outline.rows[at];
    const events = [...movesOf(units), ...units.flatMap(({ spans = [] }) => spans.map(([event]) => event))];
    if (events.length) return Math.max(...events) + 1;
  }
  return 0;
}

/** The world that was corrected, and the world after the moves that make the correction. @param {Outline} outline @param {Link} link */
function correctionSteps(outline, link) {
  const [first, last] = [outline.at(link.source), outline.at(link.target)].sort((a, b) => a - b);
  const repair = outline.rows.findIndex(({ units }, index) => index >= last && units.some(isAction));
  return [stepAfter(outline, first), stepAfter(outline, Math.max(last, repair))];
}

/** @param {HTMLElement} element @param {Store} store @param {string} sceneUrl */
export async function followSelection(element, store, sceneUrl) {
  const scene = await fetchScene(sceneUrl, element);
  if (!scene) return;
  const viewer = new Viewer(element, { compact: true });
  viewer.load(scene);
  let shown = "";
  let timer = 0;
  let pointed = "null";
  const { scheme } = store;
  if (scheme.asked.some(({ name }) => scheme.pointing.includes(name))) {
    new Pointing(store, viewer, () => stepAfter(store.outline, store.outline.at(store.selected)));
  }

  function showBlocks() {
    const { label, cursor } = store;
    const cells = label?.blocks ?? [];
    // While blocks are being chosen, the target's would only be in the way.
    const pointer = cells.length || (scheme.points(label) && !store.readOnly) ? { cells, cursor } : null;
    if (JSON.stringify(pointer) !== pointed) viewer.point(pointer);
    pointed = JSON.stringify(pointer);
  }

  function show() {
    const { outline, link, selected } = store;
    const row = outline.row(selected);
    showBlocks();
    if (!row) return;
    const compared = link?.type === CORRECTION ? correctionSteps(outline, link) : null;
    const [step, moves] = [compared?.[1] ?? stepAfter(outline, outline.at(selected)), movesOf(row.units)];
    const wanted = JSON.stringify([compared, step, moves, store.label?.words]);
    if (wanted === shown) return;
    shown = wanted;
    viewer.setStep(step);
    if (compared) viewer.compare(compared[0], compared[1]);
    else viewer.highlight(moves);
  }
  store.subscribe(() => {
    clearTimeout(timer);
    if (store.label?.words) show();
    else timer = setTimeout(show, REST_MS);
  });
}
