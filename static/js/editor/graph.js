/** The graph as the server sends it (`annotator.sdrt`), and the patches that change it. Nothing here mutates. */

/** @typedef {[event: number, start: number, end: number]} Span Offsets are in code points. */

/**
 * @typedef {object} Unit
 * @property {string} id
 * @property {number} position
 * @property {string} speaker
 * @property {string} text
 * @property {Span[]} [spans]
 * @property {(number | null)[]} [moves]
 * @property {string[]} [cut_by]
 */

/**
 * @typedef {object} Link
 * @property {string} source
 * @property {string} target
 * @property {string} type
 * @property {"imported" | "suggested" | "accepted" | "changed" | "drawn" | "disputed"} origin
 * @property {string | null} [model]
 * @property {number | null} [confidence]
 * @property {boolean} [unreviewed] Of a disputed link: its annotators only left a suggestion standing.
 * @property {boolean} [bulk]
 * @property {string[]} [drawn_by]
 */

/**
 * @typedef {object} Answer
 * @property {string} unit
 * @property {string} criterion
 * @property {string} value
 * @property {[number, number] | null} [words] A span's start and end among the unit's code points.
 * @property {[number, number, number][]} [blocks] That a span points at, sorted.
 */

/** @typedef {Omit<Link, "source" | "target" | "type">} Provenance */
/** @typedef {Answer & Provenance} Label */
/** @typedef {{id: string, members: string[], drawn_by?: string[]}} Group */
/** @typedef {{units: Unit[], links: Link[], groups: Group[], labels?: Label[]}} Graph */
/** @typedef {{remove?: Partial<Graph>, add?: Partial<Graph>}} Patch */
/** @typedef {{patch: Patch, summary: string, by_parser?: boolean}} Edit */

/** An edit that cannot be made. Its message is for the annotator. */
export class Refusal extends Error {}

/** @param {Link} link A graph holds at most one link with a given key. */
export const linkKey = (link) => JSON.stringify([link.source, link.target, link.type]);

/** @param {Label} label A graph holds at most one label with a given key. */
export const labelKey = ({ unit, criterion, value, words, blocks = [] }) =>
  JSON.stringify([unit, criterion, value, words, blocks]);

/** @param {Unit} unit */
export const isAction = (unit) => Boolean(unit.moves?.length);

/** @param {Provenance} thing A link or a label. */
export const isUnsettled = ({ origin }) => origin === "suggested" || origin === "disputed";

/** @type {WeakMap<object, string>} */
const signatures = new WeakMap();

/** @param {object} thing Equal things get equal strings, whether or not they spell out their defaults. */
export function signature(thing) {
  let known = signatures.get(thing);
  if (known === undefined) {
    const given = Object.entries(thing).filter(([, value]) =>
      Array.isArray(value) ? value.length : value || value === 0,
    );
    known = JSON.stringify(given.sort(([a], [b]) => (a < b ? -1 : 1)));
    signatures.set(thing, known);
  }
  return known;
}

/**
 * @template {object} T
 * @param {T[]} things
 * @param {T[]} others
 */
function without(things = [], others = []) {
  if (!things.length || !others.length) return things;
  const gone = new Set(others.map(signature));
  return things.filter((thing) => !gone.has(signature(thing)));
}

/** @param {Partial<Graph>} graph @param {Partial<Graph>} other @returns {Graph} */
function minus(graph = {}, other = {}) {
  return {
    units: without(graph.units, other.units),
    links: without(graph.links, other.links),
    groups: without(graph.groups, other.groups),
    labels: without(graph.labels, other.labels),
  };
}

/** @param {Partial<Graph>} graph */
const size = ({ units = [], links = [], groups = [], labels = [] } = {}) =>
  units.length + links.length + groups.length + labels.length;

/** @param {Partial<Graph>} before @param {Partial<Graph>} after @returns {Patch} */
export const diff = (before, after) => ({ remove: minus(before, after), add: minus(after, before) });

/** @param {Patch} patch @returns {Patch} */
export const invert = ({ remove = {}, add = {} }) => ({ remove: add, add: remove });

/** @param {Patch} patch */
export const isEmpty = ({ remove, add }) => size(remove) + size(add) === 0;

/** @param {Patch} patch The labels that it adds and then those that it removes, unless it changes anything else. */
export function labelsAlone({ remove, add }) {
  const labels = [...(add?.labels ?? []), ...(remove?.labels ?? [])];
  return labels.length === size(remove) + size(add) ? labels : [];
}

/** @param {Label[]} labels @param {Unit[]} units Whether each label has its unit, and each span its words. */
function areAnchored(labels, units) {
  const texts = new Map(labels.length ? units.map(({ id, text }) => [id, text]) : []);
  return labels.every(
    ({ unit, words }) => texts.has(unit) && (!words || words[1] <= [...(texts.get(unit) ?? "")].length),
  );
}

/**
 * The patched graph, which may yet hold a cycle.
 * @param {Graph} graph
 * @param {Patch} patch
 * @returns {Graph}
 */
export function applyPatch(graph, { remove, add = {} }) {
  const kept = minus(graph, remove);
  const units = add.units?.length ? [...kept.units, ...add.units].sort((a, b) => a.position - b.position) : kept.units;
  const labels = (kept.labels ?? []).concat(add.labels ?? []);
  const next = {
    units,
    links: kept.links.concat(add.links ?? []),
    groups: kept.groups.concat(add.groups ?? []),
    labels,
  };
  const ids = new Set([...next.units, ...next.groups].map(({ id }) => id));
  const fits =
    size(kept) === size(graph) - size(remove) &&
    ids.size === next.units.length + next.groups.length &&
    units.every((unit, index) => unit.position !== units[index - 1]?.position) &&
    next.links.every(({ source, target }) => ids.has(source) && ids.has(target)) &&
    areAnchored(labels, units) &&
    next.groups.every(({ members }) => members.every((id) => ids.has(id)));
  if (!fits) throw new Refusal("This edit no longer fits the graph.");
  if (add.links?.some(({ source, target }) => source === target)) throw new Refusal("A unit cannot link to itself.");
  const targets = new Set(add.links?.map(({ target }) => target));
  const keys = next.links.filter(({ target }) => targets.has(target)).map(linkKey);
  if (new Set(keys).size < keys.length) throw new Refusal("That link is there already.");
  return next;
}
