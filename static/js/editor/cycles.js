/** The rule of `annotator.sdrt.cycles`, so that a cycle is refused before it is drawn. */

/** @import { Graph, Link } from "./graph.js" */

/** @typedef {{id: string, steps: {to: Vertex, link?: Link}[], waiting: number}} Vertex */

/** @param {Graph} graph A group is two vertices, a way in to its members and a way out from them. */
function vertices({ units, links, groups }) {
  /** @param {string} id @returns {Vertex} */
  const vertex = (id) => ({ id, steps: [], waiting: 0 });
  const waysIn = new Map([...units, ...groups].map(({ id }) => [id, vertex(id)]));
  const waysOut = new Map(groups.map(({ id }) => [id, vertex(id)]));
  /** @param {string} id */
  const wayOut = (id) => waysOut.get(id) ?? waysIn.get(id);
  /** @param {Vertex | undefined} from @param {Vertex | undefined} to @param {Link} [link] */
  const connect = (from, to, link) => {
    if (!from || !to) return;
    from.steps.push({ to, link });
    to.waiting += 1;
  };
  for (const link of links) if (link.origin !== "disputed") connect(wayOut(link.source), waysIn.get(link.target), link);
  for (const { id, members } of groups) {
    for (const member of members) {
      connect(waysIn.get(id), waysIn.get(member));
      connect(wayOut(member), wayOut(id));
    }
  }
  return [...waysIn.values(), ...waysOut.values()];
}

/** @param {Vertex} start @returns {{ids: string[], links: Link[]} | null} The shortest way back to it. */
function loopFrom(start) {
  /** @type {Map<Vertex, {from: Vertex, link?: Link}>} */
  const reached = new Map();
  const queue = [start];
  for (const from of queue) {
    for (const { to, link } of from.steps) {
      if (reached.has(to)) continue;
      reached.set(to, { from, link });
      queue.push(to);
    }
    if (reached.has(start)) break;
  }
  if (!reached.has(start)) return null;
  const ids = [start.id];
  const links = [];
  for (let step = reached.get(start); step; step = step.from === start ? undefined : reached.get(step.from)) {
    ids.unshift(step.from.id);
    if (step.link) links.unshift(step.link);
  }
  return { ids, links };
}

/**
 * One cycle, with its first id repeated at the end, or null.
 * @param {Graph} graph
 * @param {string} [through] Where to look first, so that the cycle shown is the shortest one through a new link.
 */
export function findCycle(graph, through) {
  const all = vertices(graph);
  const free = all.filter(({ waiting }) => !waiting);
  for (const { steps } of free) for (const { to } of steps) if (--to.waiting === 0) free.push(to);
  const stuck = all.filter(({ waiting }) => waiting);
  for (const start of [...stuck.filter(({ id }) => id === through), ...stuck]) {
    const loop = loopFrom(start);
    if (loop) return loop;
  }
  return null;
}
