/**
 * Making an edit again, on a graph that has moved on since. The person's decision outranks whatever the
 * parser has done meanwhile, but not another decision about the same thing.
 */

import { findCycle } from "./cycles.js";
import { applyPatch, diff, isEmpty, isUnsettled, labelKey, linkKey, Refusal, signature } from "./graph.js";
import { relabelled, subjectOf } from "./label-remaking.js";
import { Scheme } from "./scheme.js";

/** @import { Graph, Group, Link, Patch, Unit } from "./graph.js" */

const MISFIT = "This edit no longer fits the graph.";

/** @param {Link} link */
const isSuggested = (link) => link.origin === "suggested";

/** @param {Link} link The same for a link and its reverse. */
const pairOf = (link) => JSON.stringify([link.source, link.target].sort());

/** @param {Unit} unit The same split in two tabs gives units that differ only in their ids. */
const unitContent = (unit) => signature({ ...unit, id: "" });

/** @param {Group} group */
const groupContent = (group) => signature({ ...group, id: "" });

/** @param {Graph} graph What people have decided, however each link or label came to be. */
function decisions({ units, groups, links, labels = [] }) {
  const decided = links.map((link) => `${linkKey(link)} ${isUnsettled(link)}`);
  for (const label of labels) decided.push(`${labelKey(label)} ${isUnsettled(label)}`);
  return JSON.stringify([units.map(signature), groups.map(signature).sort(), decided.sort()]);
}

/** @param {Graph} graph @param {Patch} patch Whether its splits, merges and groups are there already. */
function isReshaped(graph, { remove = {}, add = {} }) {
  /** @param {Partial<Graph>} part */
  const contents = ({ units = [], groups = [] }) => [...units.map(unitContent), ...groups.map(groupContent)];
  const held = new Set(contents(graph));
  const gone = contents(remove);
  const made = contents(add);
  return gone.length + made.length > 0 && made.every((each) => held.has(each)) && !gone.some((each) => held.has(each));
}

/**
 * The graph without the suggestions that cannot stand in it: those with a loose end, and those in a cycle.
 * @param {Graph} graph
 * @param {Link[]} favoured Suggestions that go last.
 * @returns {Graph}
 */
function withoutObstacles(graph, favoured) {
  const ids = new Set([...graph.units, ...graph.groups].map(({ id }) => id));
  const isLoose = (/** @type {Link} */ link) => !ids.has(link.source) || !ids.has(link.target);
  const links = graph.links.filter((link) => !(isSuggested(link) && isLoose(link)));
  if (links.some(isLoose)) throw new Refusal(MISFIT);
  const cycle = findCycle({ ...graph, links });
  if (!cycle) return { ...graph, links };
  const suggestions = cycle.links.filter(isSuggested);
  const obstacle = suggestions.find((link) => !favoured.includes(link)) ?? suggestions[0];
  if (!obstacle) throw new Refusal("This edit would now make a cycle.");
  return withoutObstacles({ ...graph, links: links.filter((link) => link !== obstacle) }, favoured);
}

/**
 * The graph with the suggestions that the edit was about, as the person saw them. A rejection is known by
 * the link that it removes, so a withdrawn suggestion must come back to be rejected.
 * @param {Graph} graph
 * @param {Patch} patch
 */
function asSeen(graph, patch) {
  const decided = new Set(graph.links.filter((link) => !isSuggested(link)).map(pairOf));
  const seen = (patch.remove?.links ?? []).filter((link) => isSuggested(link) && !decided.has(pairOf(link)));
  const pairs = new Set(seen.map(pairOf));
  const others = graph.links.filter((link) => !pairs.has(pairOf(link)));
  return withoutObstacles({ ...graph, links: [...others, ...seen] }, seen);
}

/** @param {Graph} graph @param {Patch} patch @returns {Link[]} The graph's links after the edit. */
function relinked(graph, { remove = {}, add = {} }) {
  const gone = remove.links ?? [];
  const added = add.links ?? [];
  const goneKeys = new Set(gone.map(linkKey));
  const addedKeys = new Set(added.map(linkKey));
  const heldKeys = new Set(graph.links.map(linkKey));
  const kept = graph.links.filter((link) => !goneKeys.has(linkKey(link)));
  // A link that has gone, with another decided in its place, was changed in another way elsewhere.
  const missing = new Set(gone.filter((link) => !heldKeys.has(linkKey(link))).map(pairOf));
  const isRival = (/** @type {Link} */ link) => !isUnsettled(link) && !addedKeys.has(linkKey(link));
  if (kept.some((link) => missing.has(pairOf(link)) && isRival(link))) throw new Refusal(MISFIT);
  const links = new Map(kept.map((link) => [linkKey(link), link]));
  for (const link of added) {
    const twin = links.get(linkKey(link));
    if (!twin || (isUnsettled(twin) && !isUnsettled(link))) links.set(linkKey(link), link);
  }
  return [...links.values()];
}

/** @param {Graph} graph @param {Patch} patch @param {Scheme} scheme @returns {Graph} */
function remade(graph, patch, scheme) {
  if (isReshaped(graph, patch)) return graph;
  const labels = relabelled(scheme, graph.labels ?? [], patch);
  if (!labels) throw new Refusal(MISFIT);
  const reshaping = { remove: { ...patch.remove, links: [], labels: [] }, add: { ...patch.add, links: [], labels } };
  const shaped = applyPatch({ ...graph, links: [], labels: [] }, reshaping);
  return withoutObstacles({ ...shaped, links: relinked(graph, patch) }, patch.add?.links ?? []);
}

/**
 * It throws a `Refusal` if the edit does not fit.
 * @param {Graph} graph
 * @param {Patch} patch
 * @param {boolean} live Whether a parser updates this graph's suggestions.
 * @param {Scheme} [scheme]
 * @returns {{update: Patch, patch: Patch}} What the parser must change first, and then the person's edit.
 */
export function remake(graph, patch, live, scheme = new Scheme()) {
  const seen = live && !isReshaped(graph, patch) ? asSeen(graph, patch) : graph;
  const after = remade(seen, patch, scheme);
  if (decisions(after) === decisions(seen)) return { update: {}, patch: {} };
  // The person did not judge the suggestions that merely stand in the way, so they are the parser's to withdraw.
  const touched = new Set(patch.remove?.links?.map(linkKey));
  const staying = new Set(after.links);
  const givesWay = (/** @type {Link} */ link) => isSuggested(link) && !staying.has(link) && !touched.has(linkKey(link));
  const before = live ? { ...seen, links: seen.links.filter((link) => !givesWay(link)) } : seen;
  return { update: diff(graph, before), patch: diff(before, after) };
}

/** @param {Patch} first @param {Patch} second @returns {Patch} One patch that does what the two do in turn. */
function combine(first, second) {
  const between = diff(first.add ?? {}, second.remove ?? {});
  /** @type {(a?: Partial<Graph>, b?: Partial<Graph>) => Graph} */
  const both = (a = {}, b = {}) => ({
    units: [...(a.units ?? []), ...(b.units ?? [])],
    links: [...(a.links ?? []), ...(b.links ?? [])],
    groups: [...(a.groups ?? []), ...(b.groups ?? [])],
    labels: [...(a.labels ?? []), ...(b.labels ?? [])],
  });
  return diff(both(first.remove, between.add), both(between.remove, second.add));
}

/** @param {Graph} graph @param {Patch} patch @param {Scheme} scheme Whether the graph would look no different for it. */
function isMade(graph, patch, scheme) {
  try {
    return isEmpty(remake(graph, patch, false, scheme).patch);
  } catch (error) {
    if (error instanceof Refusal) return false;
    throw error;
  }
}

/** @param {Patch} patch @param {Scheme} scheme The ids of its units and groups, and what its links and labels are about. */
function subjects({ remove = {}, add = {} }, scheme) {
  return [remove, add].flatMap(({ units = [], groups = [], links = [], labels = [] }) => [
    ...[...units, ...groups].map(({ id }) => id),
    ...links.map(pairOf),
    ...labels.map((label) => subjectOf(scheme, label)),
  ]);
}

/**
 * The edits that the graph already shows. Those about the same things are judged together, since one may
 * look made only because it takes back another that is not.
 * @param {Graph} graph
 * @param {Patch[]} patches In the order in which they were made.
 * @param {Scheme} [scheme]
 * @returns {{indices: number[], patch: Patch}[]} Each bundle of them, with what it does as a whole.
 */
export function madeAlready(graph, patches, scheme = new Scheme()) {
  /** @type {{indices: number[], about: Set<string>}[]} */
  let bundles = [];
  for (const [index, patch] of patches.entries()) {
    const own = subjects(patch, scheme);
    const related = bundles.filter(({ about }) => own.some((subject) => about.has(subject)));
    const indices = [...related.flatMap((bundle) => bundle.indices), index].sort((a, b) => a - b);
    const about = new Set([...related.flatMap((bundle) => [...bundle.about]), ...own]);
    bundles = [...bundles.filter((bundle) => !related.includes(bundle)), { indices, about }];
  }
  return bundles
    .map(({ indices }) => ({ indices, patch: indices.map((index) => patches[index]).reduce(combine) }))
    .filter(({ patch }) => isMade(graph, patch, scheme));
}
