/** A graph laid out as rows, with the look-ups that every view needs. */

import { append } from "../lib/collections.js";
import { isAction } from "./graph.js";
import { summariseMoves } from "./moves.js";
import { Scheme } from "./scheme.js";

/** @import { Graph, Group, Label, Link, Unit } from "./graph.js" */

/** @typedef {{id: string, name: string, units: Unit[], unit?: Unit, group?: Group}} Row A unit, or a group above its first member. */

export const NARRATION = "Narration";
export const CORRECTION = "Correction";

export class Outline {
  /** @type {Row[]} */
  rows = [];
  /** @type {Map<string, number>} */
  #index = new Map();
  /** @type {Map<string, Link[]>} */
  #into = new Map();
  /** @type {Map<string, Link[]>} */
  #from = new Map();
  /** @type {Map<string, Group[]>} */
  #holders = new Map();
  /** @type {Map<string, Label[]>} */
  #labels = new Map();

  /** @param {Graph} graph @param {Scheme} [scheme] */
  constructor(graph, scheme = new Scheme()) {
    this.graph = graph;
    this.scheme = scheme;
    for (const label of graph.labels ?? []) append(this.#labels, label.unit, label);
    for (const labels of this.#labels.values()) labels.sort((a, b) => scheme.compare(a, b));
    // Rows are numbered from 0, as dialogue JSON numbers its units.
    /** @type {Row[]} */
    const units = graph.units.map((unit, number) => ({ id: unit.id, name: String(number), units: [unit], unit }));
    const above = this.#groupRows(units);
    for (const row of units) this.rows.push(...(above.get(row.id) ?? []), row);
    for (const [index, { id }] of this.rows.entries()) this.#index.set(id, index);
    for (const link of graph.links) {
      append(this.#into, link.target, link);
      append(this.#from, link.source, link);
    }
    for (const links of [...this.#into.values(), ...this.#from.values()]) {
      links.sort(
        (a, b) => this.length(a) - this.length(b) || this.reach(b) - this.reach(a) || (a.type < b.type ? -1 : 1),
      );
    }
    const ends = graph.links.filter(({ type }) => type === NARRATION).flatMap(({ source, target }) => [source, target]);
    /** The row at which each episode starts, in order. */
    this.episodes = [...new Set(ends.map((id) => this.at(id)))].sort((a, b) => a - b);
  }

  /** @param {Row[]} unitRows The groups' rows, by the id of their first unit. */
  #groupRows(unitRows) {
    const { groups } = this.graph;
    /** @type {Map<string, Row[]>} */
    const above = new Map();
    const members = new Map(groups.map((group) => [group.id, group.members]));
    const rows = groups.map((group) => {
      const inside = new Set(group.members);
      for (const id of inside) for (const member of members.get(id) ?? []) inside.add(member);
      for (const id of group.members) append(this.#holders, id, group);
      const units = unitRows.filter(({ id }) => inside.has(id)).flatMap((row) => row.units);
      return { id: group.id, units, group, size: inside.size };
    });
    rows.sort((a, b) => a.units[0].position - b.units[0].position || b.size - a.size || (a.id < b.id ? -1 : 1));
    for (const [number, row] of rows.entries()) append(above, row.units[0].id, { ...row, name: `G${number + 1}` });
    return above;
  }

  /** @param {string | null} id Its row's index, or -1. */
  at(id) {
    return this.#index.get(id ?? "") ?? -1;
  }

  /** @param {string | null} id @returns {Row | undefined} */
  row(id) {
    return this.rows[this.at(id)];
  }

  /** @param {string} id */
  name(id) {
    return this.row(id)?.name ?? "?";
  }

  /** @param {string} id What it says, or what was done in it. */
  text(id) {
    const units = this.row(id)?.units ?? [];
    return units.map((unit) => (isAction(unit) ? summariseMoves(unit) : unit.text)).join(" / ");
  }

  /** @param {string | null} id Nearest source first. */
  into(id) {
    return this.#into.get(id ?? "") ?? [];
  }

  /** @param {string | null} id Nearest target first. */
  from(id) {
    return this.#from.get(id ?? "") ?? [];
  }

  /** @param {string | null} id In the order of the questions. */
  labelsOf(id) {
    return this.#labels.get(id ?? "") ?? [];
  }

  /** @param {string | null} id What it is asked, given its answers so far. */
  questions(id) {
    return this.scheme.questions(this.row(id)?.unit, this.labelsOf(id));
  }

  /** @param {string} id The groups of which it is a member. */
  holders(id) {
    return this.#holders.get(id) ?? [];
  }

  /** @param {Link} link How many rows its source lies above its target; negative for a backward link. */
  reach(link) {
    return this.at(link.target) - this.at(link.source);
  }

  /** @param {Link} link */
  length(link) {
    return Math.abs(this.reach(link));
  }

  /** @param {Link} link */
  describe(link) {
    return `${link.type} ${this.name(link.source)} → ${this.name(link.target)}`;
  }

  /** @param {number} index The first row of its episode and the row after the last, if it lies in one. */
  episodeAt(index) {
    const number = this.episodes.findLastIndex((start) => start <= index);
    return number < 0 ? null : [this.episodes[number], this.episodes[number + 1] ?? this.rows.length];
  }

  /** Every link, in reading order. */
  links() {
    return this.rows.flatMap(({ id }) => this.into(id));
  }
}
