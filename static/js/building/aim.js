/** Where the next move would go: under the pointer, or at the keys' cursor, whichever was used last. */

import { isWithin } from "../viewer/acts.js";
import { cellInPlans } from "../viewer/plans.js";
import { add, axesOf } from "../viewer/space.js";
import { meansPick } from "./pointer.js";

/** @import { Arena, Cell, World } from "../viewer/scene.js" */
/** @import { Vector } from "../viewer/space.js" */
/** @import { Stage } from "../viewer/stage.js" */

export class Aim {
  /** @type {Cell} */
  cursor;
  /** @type {PointerEvent | "keys" | null} */
  #by = null;
  #stage;
  #arena;

  /** @param {Stage} stage @param {Arena} arena */
  constructor(stage, arena) {
    const { low, high } = arena;
    this.#stage = stage;
    this.#arena = arena;
    this.cursor = [Math.floor((low[0] + high[0]) / 2), low[1], Math.floor((low[2] + high[2]) / 2)];
  }

  get isByKeys() {
    return this.#by === "keys";
  }

  /** Whether a key is held that makes a click pick up. */
  get picks() {
    return this.#by instanceof PointerEvent && meansPick(this.#by);
  }

  /** @param {PointerEvent | null} event A pointer that leaves takes nothing from the keys. */
  point(event) {
    if (event || !this.isByKeys) this.#by = event;
  }

  /** @param {World} world @returns {Record<"place" | "pick", Cell> | null} */
  cells(world) {
    const by = this.#by;
    if (by === "keys") return { place: this.cursor, pick: this.cursor };
    if (!by) return null;
    if (this.#stage.fallback) {
      const cell = cellInPlans(by, this.#stage.seen?.look.facing ?? 0);
      return cell && { place: cell, pick: cell };
    }
    const hit = this.#stage.hitBy(by, world);
    return hit && { place: hit.beside, pick: hit.cell };
  }

  /**
   * Move the cursor, from where the pointer aims if that was used last.
   * @param {Vector} step Right, up and away. @param {number} facing @param {World} world
   * @returns {boolean} False at the edge of the arena.
   */
  step(step, facing, world) {
    const aimed = this.cells(world)?.place;
    if (aimed && isWithin(aimed, this.#arena)) this.cursor = aimed;
    this.#by = "keys";
    const moved = axesOf(facing).reduce((cell, axis, n) => add(cell, axis, step[n]), this.cursor);
    const cell = /** @type {Cell} */ (moved.map((at) => Math.round(at) + 0)); // never -0
    if (isWithin(cell, this.#arena)) this.cursor = cell;
    return this.cursor === cell;
  }
}
