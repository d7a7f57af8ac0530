/** Tying the selected span to blocks, by clicks and taps in the 3D view or by a cursor that the keys move. */

import { isolate } from "../lib/direction.js";
import { h } from "../lib/dom.js";
import { bindKeys } from "../lib/keys.js";
import { count } from "../lib/words.js";
import { cellOf, runOf } from "../viewer/picking.js";
import { floorOf, keyOf, worldAt } from "../viewer/scene.js";
import { axesOf, centreOf, dot, nearestQuarter } from "../viewer/space.js";
import { pointAt } from "./label-edits.js";
import { OPTION_KEYS } from "./label-flow.js";
import { pointingTools } from "./label-tab.js";
import { keyButton } from "./widgets.js";

/** @import { Hit } from "../viewer/picking.js" */
/** @import { Block } from "../viewer/scene.js" */
/** @import { Viewer } from "../viewer/viewer.js" */
/** @import { Store } from "./store.js" */

const NO_BLOCKS = "No block had been placed when this was said.";

export class Pointing {
  /** The last block that was clicked, for as long as one unit is selected. @type {{unit: string, block: Block} | null} */
  #clicked = null;
  #shown = "";

  /** @param {Store} store @param {Viewer} viewer @param {() => number} step That of the selected unit. */
  constructor(store, viewer, step) {
    this.store = store;
    this.viewer = viewer;
    this.step = step;
    viewer.onPick((hit, event) => this.#pick(hit, event));
    store.subscribe(() => this.#showTools());
    this.#bindKeys();
  }

  get #world() {
    return worldAt(this.viewer.scene, this.step());
  }

  get #isPossible() {
    return this.store.scheme.points(this.store.label);
  }

  /** The block that the quick ways start from. */
  get #seed() {
    const { cursor, label, selected } = this.store;
    const cell = cursor ?? (this.#clicked?.unit === selected ? this.#clicked.block : label?.blocks?.[0]);
    return cell && this.#world.get(keyOf(cell));
  }

  /** @param {Block} block */
  #holds(block) {
    return Boolean(this.store.label?.blocks?.some((cell) => keyOf(cell) === keyOf(block)));
  }

  /** @param {Block[]} blocks @param {boolean} [takes] Otherwise they are taken, unless the span has them all. */
  #toggle(blocks, takes = !blocks.every((block) => this.#holds(block))) {
    const { store } = this;
    const { label, cursor } = store;
    if (!label) return;
    const keys = new Set(blocks.map(keyOf));
    const others = (label.blocks ?? []).filter((cell) => !keys.has(keyOf(cell)));
    store.run(() => pointAt(store.outline, label, takes ? [...others, ...blocks.map(cellOf)] : others));
    store.set({ cursor });
  }

  /** @param {Hit | null} hit @param {MouseEvent} event */
  #pick(hit, { shiftKey, detail }) {
    const { store, viewer } = this;
    if (!store.selected || store.mode !== "labels" || !hit) return;
    if (!this.#isPossible) return void (hit.block && this.#start());
    if (viewer.step !== this.step()) {
      viewer.setStep(this.step());
      return void store.refuse("Blocks are chosen in the world as it stood then. It is shown again now.");
    }
    const { block } = hit;
    if (!block) return void (this.#world.size || store.refuse(NO_BLOCKS));
    this.#clicked = { unit: store.selected, block };
    if (store.cursor) store.set({ cursor: block });
    // The first click of two has already taken the block or given it up, and its run follows it.
    if (detail === 2) this.#toggle(runOf(this.#world, block), this.#holds(block));
    else this.#toggle(shiftKey ? runOf(this.#world, block) : [block]);
  }

  #start() {
    const { store } = this;
    if (!this.#isPossible)
      return void store.refuse("First mark some words, or select a span that can point at blocks.");
    const block = this.#seed ?? this.#inOrder()[0];
    if (store.readOnly || !block) return void store.refuse(store.readOnly ?? NO_BLOCKS);
    this.viewer.setStep(this.step());
    this.#moveTo(block);
  }

  #stop() {
    this.store.set({ cursor: null, notice: null });
  }

  /** Layer by layer from the ground, in rows from the front, and from left to right on the screen. */
  #inOrder() {
    const [right, , forward] = axesOf(nearestQuarter(this.viewer.facing));
    /** @param {Block} a @param {Block} b @param {typeof right} axis */
    const along = (a, b, axis) => Math.round(dot(centreOf(a), axis) - dot(centreOf(b), axis));
    return [...this.#world.values()].sort((a, b) => a[1] - b[1] || along(a, b, forward) || along(a, b, right));
  }

  /** @param {Block} cursor */
  #moveTo(cursor) {
    const { arena } = this.viewer.scene;
    const layer = cursor[1] - (arena ? floorOf(arena) : 0) + 1;
    const where = `${isolate(cursor[3])} at ${cellOf(cursor).join(", ")}, in layer ${layer}`;
    const text = `Pointing: ${where}. Space ${this.#holds(cursor) ? "gives it up" : "takes it"}, and Enter ends.`;
    this.store.set({ cursor, notice: { text } });
  }

  /** @param {string} key */
  #move(key) {
    const from = this.store.cursor;
    if (!from) return;
    const blocks = this.#inOrder();
    if (key === "ArrowLeft" || key === "ArrowRight") {
      const index = blocks.findIndex((block) => keyOf(block) === keyOf(from)) + (key === "ArrowLeft" ? -1 : 1);
      return this.#moveTo(blocks.at(index % blocks.length) ?? from);
    }
    const rise = (/** @type {Block} */ block) => (block[1] - from[1]) * (key === "ArrowUp" ? 1 : -1);
    const away = (/** @type {Block} */ block) => Math.hypot(block[0] - from[0], block[2] - from[2]);
    const [nearest] = blocks.filter((block) => rise(block) > 0).sort((a, b) => rise(a) - rise(b) || away(a) - away(b));
    this.#moveTo(nearest ?? from);
  }

  #takeRun() {
    const seed = this.#seed;
    if (seed) this.#toggle(runOf(this.#world, seed));
  }

  #takeColour() {
    const seed = this.#seed;
    if (seed) this.#toggle([...this.#world.values()].filter((block) => block[3] === seed[3]));
  }

  #clear() {
    const { store } = this;
    const { label, cursor } = store;
    if (label) store.run(() => pointAt(store.outline, label, []));
    store.set({ cursor });
  }

  #bindKeys() {
    const { store } = this;
    const when = () => Boolean(store.cursor);
    const arrows = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"];
    const busy = () => store.refuse("The keys are pointing at blocks. Enter ends that.");
    bindKeys("Pointing at blocks", [
      {
        keys: ["Shift+p"],
        label: "Point the span at blocks, or end that",
        run: () => (store.cursor ? this.#stop() : this.#start()),
        when: () => store.mode === "labels",
      },
      { keys: arrows.slice(0, 2), label: "Previous or next block", run: (key) => this.#move(key), when },
      { keys: arrows.slice(2), label: "The layer above or below", run: (key) => this.#move(key), when },
      {
        keys: ["Space"],
        label: "Take the block, or give it up",
        run: () => store.cursor && this.#toggle([store.cursor]),
        when,
      },
      { keys: ["r"], label: "Its run: all of its colour that it is joined to", run: () => this.#takeRun(), when },
      { keys: ["c"], label: "Every block of its colour", run: () => this.#takeColour(), when },
      { keys: ["Backspace", "Delete"], label: "No blocks", run: () => this.#clear(), when },
      { keys: ["Enter", "Escape"], label: "End pointing", run: () => this.#stop(), when },
      { keys: OPTION_KEYS, label: "", run: busy, when, isOffered: () => false },
    ]);
  }

  #showTools() {
    const { cursor, label, readOnly, scheme } = this.store;
    pointingTools.hidden = !label || !this.#isPossible || Boolean(readOnly) || scheme.locksCriterion(label.criterion);
    if (pointingTools.hidden) return;
    const [seed, held] = [this.#seed, label?.blocks?.length ?? 0];
    const shown = JSON.stringify([Boolean(cursor), seed?.[3], held, this.#world.size]);
    if (shown === this.#shown) return;
    this.#shown = shown;
    /** @param {string} name @param {string} key It works only while there is a cursor. @param {() => void} run @param {boolean} enabled */
    const tool = (name, key, run, enabled) =>
      cursor
        ? keyButton(name, key, run, enabled)
        : h("button", { class: "small", disabled: !enabled, onclick: run }, name);
    const how = cursor
      ? "The arrows move the white frame, and Space takes its block."
      : "Click a block to take it or give it up. A double click takes its run.";
    const tools = h(
      "div",
      { class: "row tight" },
      cursor ? keyButton("Done", "Enter", () => this.#stop()) : keyButton("By keys", "Shift+p", () => this.#start()),
      tool("Its run", "r", () => this.#takeRun(), Boolean(seed)),
      tool(seed ? `All ${isolate(seed[3])}` : "Its colour", "c", () => this.#takeColour(), Boolean(seed)),
      tool("None", "Backspace", () => this.#clear(), held > 0),
    );
    const note = this.#world.size ? `This span points at ${count(held, "block")}. ${how}` : NO_BLOCKS;
    pointingTools.replaceChildren(h("p", { class: "note" }, note), this.#world.size ? tools : "");
  }
}
