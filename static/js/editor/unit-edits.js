/** Edits of units and groups, which take the links and the labels along. */

import { newKey } from "../lib/api.js";
import { diff, isAction, isUnsettled, linkKey, Refusal } from "./graph.js";
import { joinLabels, splitLabels } from "./label-carrying.js";
import { MOVE_SEPARATOR, spelledMoves } from "./moves.js";
import { NARRATION } from "./outline.js";

/** @import { Edit, Graph, Link, Span, Unit } from "./graph.js" */
/** @import { Outline } from "./outline.js" */

const graphemes = new Intl.Segmenter();

/** @param {string} text Its code points, without white space. */
const squeeze = (text) => [...text.replace(/\s/gu, "")];

/** @param {string} prefix */
const newId = (prefix) => `${prefix}-${newKey().slice(0, 13)}`;

/**
 * The smallest parts that a split keeps whole: moves, or characters as a reader sees them.
 * @param {Unit} unit
 */
export function pieces(unit) {
  return isAction(unit) ? spelledMoves(unit) : Array.from(graphemes.segment(unit.text), ({ segment }) => segment);
}

/**
 * Where a cut after `count` characters of a unit falls in the game's spelling of it, which may differ a little.
 * @param {string[]} own
 * @param {string[]} game
 * @param {number} count
 */
function matchingCut(own, game, count) {
  const rest = own.length - count;
  const ahead = own.slice(0, count).filter((character, index) => character === game[index]).length;
  const behind = own.slice(count).filter((character, index) => character === game.at(index - rest)).length;
  return Math.max(0, Math.min(game.length, ahead / count >= behind / rest ? count : game.length - rest));
}

/** @param {Unit} unit @param {string} head The first part's text. @param {string[]} messages @returns {Span[][]} */
function splitSpans(unit, head, messages) {
  const places = (unit.spans ?? []).flatMap(([event, start, end], span) =>
    [...messages[event]]
      .map((character, offset) => ({ character, event, offset, span }))
      .slice(start, end)
      .filter(({ character }) => character.trim()),
  );
  const spelled = places.map(({ character }) => character);
  const cut = matchingCut(squeeze(unit.text), spelled, squeeze(head).length);
  return [places.slice(0, cut), places.slice(cut)].map((part) => {
    /** @type {Map<number, Span>} */
    const spans = new Map();
    for (const { event, offset, span } of part) spans.set(span, [event, spans.get(span)?.[1] ?? offset, offset + 1]);
    return [...spans.values()];
  });
}

/** @param {Unit} unit @param {number} cut @param {string[]} messages @returns {Partial<Unit>[]} */
function halves(unit, cut, messages) {
  const all = pieces(unit);
  const texts = [all.slice(0, cut), all.slice(cut)].map((part) =>
    part.join(isAction(unit) ? MOVE_SEPARATOR : "").trim(),
  );
  if (cut < 1 || !texts.every(Boolean)) throw new Refusal("A split needs something on each side.");
  if (unit.moves?.length) {
    return [unit.moves.slice(0, cut), unit.moves.slice(cut)].map((moves, side) => ({ text: texts[side], moves }));
  }
  return splitSpans(unit, texts[0], messages).map((spans, side) => ({ text: texts[side], spans }));
}

/**
 * What led to the unit leads to its first part, and what followed from it follows from its second.
 * Narration stays on the first part, which opens the episode.
 * @param {Outline} outline
 * @param {Unit} unit
 * @param {number} cut How many of its `pieces` the first part gets.
 * @param {string[]} messages The text of each event.
 * @returns {Edit}
 */
export function splitUnit(outline, unit, cut, messages) {
  const { units, groups } = outline.graph;
  const [head, tail] = halves(unit, cut, messages);
  const below = units.find((other) => other.position > unit.position);
  const position = (unit.position + (below?.position ?? unit.position + 2)) / 2;
  const second = { ...unit, ...tail, id: newId("u"), position, cut_by: [] };
  const moved = outline.from(unit.id).filter((link) => outline.reach(link) > 0 && link.type !== NARRATION);
  const holders = groups.filter(({ members }) => members.includes(unit.id));
  const first = { ...unit, ...head };
  const old = outline.labelsOf(unit.id);
  const labels = diff({ labels: old }, { labels: splitLabels(old, unit, first, second) });
  const add = {
    units: [first, second],
    labels: labels.add?.labels,
    links: moved.map((link) => ({ ...link, source: second.id })),
    groups: holders.map(({ members, ...group }) => ({
      ...group,
      members: members.flatMap((member) => (member === unit.id ? [member, second.id] : member)),
    })),
  };
  const patch = { remove: { units: [unit], links: moved, groups: holders, labels: labels.remove?.labels }, add };
  return { patch, summary: `Split unit ${outline.name(unit.id)}` };
}

/**
 * The graph with `heir` in the place of `id`. A group that is left with one member becomes that member.
 * @param {Graph} graph
 * @param {string} id
 * @param {string} heir
 * @returns {Graph}
 */
function succeed(graph, id, heir) {
  /** @param {string} end */
  const renamed = (end) => (end === id ? heir : end);
  /** @type {Map<string, Link>} */
  const links = new Map();
  for (const old of graph.links) {
    const touched = old.source === id || old.target === id;
    const link = touched ? { ...old, source: renamed(old.source), target: renamed(old.target) } : old;
    const twin = links.get(linkKey(link));
    if (link.source !== link.target && (!twin || isUnsettled(twin))) links.set(linkKey(link), link);
  }
  const others = graph.groups.filter((group) => group.id !== id);
  const groups = others.map((group) => ({ ...group, members: [...new Set(group.members.map(renamed))] }));
  const next = { ...graph, units: graph.units.filter((unit) => unit.id !== id), links: [...links.values()], groups };
  const lone = groups.find(({ members }) => members.length === 1 && members[0] === heir);
  return lone ? succeed(next, lone.id, heir) : next;
}

/** @param {Unit} first @param {Unit} second @param {string[]} messages @returns {Unit} */
function joined(first, second, messages) {
  if (first.moves?.length) {
    return { ...first, text: first.text + MOVE_SEPARATOR + second.text, moves: first.moves.concat(second.moves ?? []) };
  }
  const [before, after] = [first.spans ?? [], second.spans ?? []];
  const [last, next] = [before.at(-1), after.at(0)];
  if (last && next && last[0] === next[0] && last[2] <= next[1]) {
    const gap = [...messages[last[0]]].slice(last[2], next[1]).join("");
    if (!gap.trim()) {
      /** @type {Span[]} */
      const spans = [...before.slice(0, -1), [last[0], last[1], next[2]], ...after.slice(1)];
      return { ...first, text: `${first.text}${gap && " "}${second.text}`, spans };
    }
  }
  return { ...first, text: `${first.text} ${second.text}`, spans: [...before, ...after] };
}

/**
 * One unit with the links and the labels of both. A link between the two goes.
 * @param {Outline} outline
 * @param {string} firstId
 * @param {string} secondId
 * @param {string[]} messages
 * @returns {Edit}
 */
export function joinUnits(outline, firstId, secondId, messages) {
  const [first, second] = [outline.row(firstId)?.unit, outline.row(secondId)?.unit];
  if (!first || !second || first === second) throw new Refusal("Only two units can be merged.");
  if (isAction(first) !== isAction(second)) throw new Refusal("Words and moves cannot share a unit.");
  if (first.speaker !== second.speaker) throw new Refusal("Two speakers cannot share a unit.");
  const next = succeed(outline.graph, secondId, firstId);
  const whole = joined(first, second, messages);
  const units = next.units.map((unit) => (unit === first ? whole : unit));
  const old = [...outline.labelsOf(firstId), ...outline.labelsOf(secondId)];
  const others = (next.labels ?? []).filter((label) => !old.includes(label));
  const labels = [...others, ...joinLabels(outline.scheme, old, first, second, whole)];
  const summary = `Merged units ${outline.name(firstId)} and ${outline.name(secondId)}`;
  return { patch: diff(outline.graph, { ...next, units, labels }), summary };
}

/**
 * Merge a unit into the last one of its kind, since chat can interrupt a run of moves and moves a sentence.
 * @param {Outline} outline
 * @param {Unit} unit
 * @param {string[]} messages
 */
export function mergeUp(outline, unit, messages) {
  const { units } = outline.graph;
  const first = units.slice(0, units.indexOf(unit)).findLast((other) => isAction(other) === isAction(unit));
  if (!first) throw new Refusal("There is no unit of this kind above to merge with.");
  return joinUnits(outline, first.id, unit.id, messages);
}

/** @param {Outline} outline @param {string[]} ids A group among them takes its members along. @returns {Edit} */
export function groupUnits(outline, ids) {
  const chosen = new Set(ids);
  const members = [...chosen].filter((id) => !outline.holders(id).some((group) => chosen.has(group.id)));
  if (members.length < 2) throw new Refusal("A group needs two units or more.");
  members.sort((a, b) => outline.at(a) - outline.at(b));
  if (outline.holders(members[0]).some((group) => String(group.members) === String(members))) {
    throw new Refusal("Those units are a group already.");
  }
  const summary = `Grouped ${members.map((id) => outline.name(id)).join(", ")}`;
  return { patch: { add: { groups: [{ id: newId("g"), members }] } }, summary };
}

/** @param {Outline} outline @param {string} id Its links pass to its first member. @returns {Edit} */
export function ungroup(outline, id) {
  const members = outline.row(id)?.group?.members;
  if (!members) throw new Refusal("This is not a group.");
  const groups = outline.graph.groups.map((group) => ({
    ...group,
    members: group.members.flatMap((member) => (member === id ? members : member)),
  }));
  const [heir] = members.toSorted((a, b) => outline.at(a) - outline.at(b));
  const next = succeed({ ...outline.graph, groups }, id, heir);
  return { patch: diff(outline.graph, next), summary: `Ungrouped ${outline.name(id)}` };
}
