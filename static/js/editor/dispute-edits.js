/** The disputes that a merged graph holds, and the edits that settle them. They are read from the graph alone. */

import { append } from "../lib/collections.js";
import { applyPatch, diff, isAction, linkKey, Refusal } from "./graph.js";
import { areRivals, labelDisputes } from "./label-disputes.js";
import { accepted, swapLabels } from "./label-edits.js";
import { Outline } from "./outline.js";
import { joinUnits } from "./unit-edits.js";

/** @import { Edit, Graph, Group, Label, Link, Unit } from "./graph.js" */

/**
 * @typedef {object} Dispute
 * @property {string} row The later of the units that it is about.
 * @property {Link[]} links
 * @property {Label[]} [labels] Rival answers to one question, or rival spans on the same words.
 * @property {[Unit, Unit]} [boundary] Two units that some annotators have as one. `links` are those between them.
 * @property {Group} [group] One that not everybody drew. A group with a link, or inside another, stands or falls with that.
 */

/** @typedef {{links: Link[], labels?: Label[], keep: boolean}} Version What stays: links, labels, and the boundary or the group. */

/**
 * In reading order. A boundary is a dispute, and so is a pair of units that people linked in different ways.
 * The other disputed links that end at a unit are one dispute, about where it attaches, unless none has a rival.
 * A unit's labels wait until it is settled where the unit ends.
 * @param {Outline} outline
 */
export function findDisputes(outline) {
  /** @type {Dispute[]} */
  const disputes = [];
  /** @type {Map<boolean, Unit>} */
  const latest = new Map();
  for (const [index, { id: row, unit, group }] of outline.rows.entries()) {
    const unused =
      group?.drawn_by?.length && !outline.into(row)[0] && !outline.from(row)[0] && !outline.holders(row)[0];
    if (unused) disputes.push({ row, links: [], group });
    /** @type {Map<string, Link[]>} */
    const pairs = new Map();
    for (const link of [...outline.into(row), ...outline.from(row)]) {
      const other = link.source === row ? link.target : link.source;
      if (link.origin === "disputed" && outline.at(other) < index) append(pairs, other, link);
    }
    const before = unit && latest.get(isAction(unit));
    if (unit?.text.trim()) latest.set(isAction(unit), unit);
    if (before && unit.cut_by?.length) {
      disputes.push({ row, links: pairs.get(before.id) ?? [], boundary: [before, unit] });
      pairs.delete(before.id);
    }
    const rest = [];
    for (const links of pairs.values()) {
      if (areRivals(links)) disputes.push({ row, links });
      else rest.push(...links);
    }
    if (areRivals(rest)) disputes.push({ row, links: rest });
    else disputes.push(...rest.map((link) => ({ row, links: [link] })));
    disputes.push(...labelDisputes(outline, row).map((labels) => ({ row, links: [], labels })));
  }
  const unfinished = new Set(disputes.map(({ boundary }) => boundary?.[0].id));
  return disputes.filter(({ row, labels }) => !labels || !unfinished.has(row));
}

/** @param {Dispute} dispute @param {string} annotator @returns {Version} */
export function versionOf({ links, labels = [], boundary, group }, annotator) {
  const keep = Boolean((boundary?.[1].cut_by ?? group?.drawn_by)?.includes(annotator));
  const isTheirs = (/** @type {Link | Label} */ { drawn_by }) => drawn_by?.includes(annotator);
  return { links: links.filter(isTheirs), labels: labels.filter(isTheirs), keep };
}

/**
 * The graph with two units as one. Links that become the same are one link, drawn by all who drew either.
 * @param {Outline} outline
 * @param {[Unit, Unit]} boundary
 * @param {string[]} messages
 * @returns {Graph}
 */
function joined({ graph, scheme }, [first, second], messages) {
  // With a type of its own each link survives the editor's merge, which would keep just one of two twins.
  const numbered = { ...graph, links: graph.links.map((link, index) => ({ ...link, type: String(index) })) };
  const next = applyPatch(numbered, joinUnits(new Outline(numbered, scheme), first.id, second.id, messages).patch);
  /** @type {Map<string, Link[]>} */
  const twins = new Map();
  for (const each of next.links) {
    const link = { ...each, type: graph.links[Number(each.type)].type };
    append(twins, linkKey(link), link);
  }
  const links = [...twins.values()].map((same) => {
    const people = [...new Set(same.flatMap((link) => link.drawn_by ?? []))].sort();
    return same.find(({ origin }) => origin !== "disputed") ?? (same[1] ? { ...same[0], drawn_by: people } : same[0]);
  });
  return { ...next, links };
}

/**
 * @param {Outline} outline
 * @param {Dispute} dispute
 * @param {Version} version
 * @param {string} how For the history, such as "as anna has it".
 * @param {string[]} messages
 * @returns {Edit}
 */
export function settle(outline, { row, links, labels, boundary, group }, version, how, messages) {
  if (labels) {
    const kept = version.labels ?? [];
    if (kept.length > 1 && outline.scheme.isSole(kept[0])) throw new Refusal("This question takes one answer.");
    const { label } = outline.scheme.criterion(labels[0].criterion);
    return swapLabels(outline, labels, kept.map(accepted), `Settled “${label}” of ${outline.name(row)} ${how}`);
  }
  if (group) {
    const add = { groups: version.keep ? [{ id: group.id, members: group.members }] : [] };
    return { patch: { remove: { groups: [group] }, add }, summary: `Settled the group ${outline.name(row)} ${how}` };
  }
  const summary = `Settled ${boundary ? "the boundary before" : "a link of"} ${outline.name(row)} ${how}`;
  if (boundary && !version.keep) {
    return { patch: diff(outline.graph, joined(outline, boundary, messages)), summary };
  }
  if (version.links.some((a) => version.links.some((b) => a.source === b.target && a.target === b.source))) {
    throw new Refusal("These links point opposite ways, so keeping both would make a cycle.");
  }
  const { graph } = outline;
  /** @type {Link[]} */
  const chosen = version.links.map((link) => ({ ...link, origin: "accepted", bulk: false, unreviewed: false }));
  const kept = [...graph.links.filter((link) => !links.includes(link)), ...chosen];
  /** @param {Link[]} among @param {string} id */
  const touches = (among, id) => among.some(({ source, target }) => source === id || target === id);
  // One person's group goes with their rejected link, if nothing else needs it.
  const groups = graph.groups.filter(
    ({ id, drawn_by }) => drawn_by?.length !== 1 || !touches(links, id) || touches(kept, id) || outline.holders(id)[0],
  );
  const units = graph.units.map((unit) => (unit === boundary?.[1] ? { ...unit, cut_by: [] } : unit));
  return { patch: diff(graph, { ...graph, units, links: kept, groups }), summary };
}
