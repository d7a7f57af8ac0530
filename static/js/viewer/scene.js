/** The scene that the server sends (`annotator.world.scene`), and what holds at each of its steps. */

/** @typedef {string} Colour One of its arena's names. */
/** @typedef {[number, number, number]} Cell */
/** @typedef {[number, number, number, Colour]} Block */
/** @typedef {{x: number, y: number, z: number, yaw: number, pitch: number}} Pose */
/** @typedef {"architect" | "builder" | "other"} Role */
/** @typedef {{architect: string, builder: string}} Roles What a corpus calls them. */
/** @typedef {{kind: "message", speaker: string, text: string, role?: Role, time?: number, pose?: Pose}} Message */
/** @typedef {{kind: "place" | "pick", colour: Colour, cell: Cell, time?: number, pose?: Pose}} Move */
/** @typedef {Message | Move} GameEvent */

/** @typedef {{name: Colour, stock?: number, shade?: string}} Paint */

/**
 * @typedef {object} Arena The build region, from its corner `low` to `high`, both included.
 * @property {Cell} low
 * @property {Cell} high
 * @property {Paint[]} colours
 * @property {boolean} movable
 * @property {"+x" | "-x" | "+z" | "-z" | null} north
 */

/**
 * @typedef {object} Scene Step 0 is the world `start`, and step n follows the n-th of `events`.
 * @property {Block[]} start
 * @property {GameEvent[]} events
 * @property {Pose | null} start_pose
 * @property {Pose | null} end_pose
 * @property {Block[][]} layouts The target, aligned in each way that a step needs.
 * @property {{layout: number, distance: number, ties: number}[]} fits One a step; empty without a target.
 * @property {Arena | null} arena Null when the game is only chat.
 * @property {Roles} roles
 */

/** @typedef {(Cell | Block)[]} Extent Cells that a picture must hold. */
/** @typedef {Map<string, Block>} World Blocks by the `keyOf` their cell. */

const WIDEST_FLOOR = 16; // that is shown whole, unasked

/** @type {Scene} */
export const EMPTY_SCENE = {
  start: [],
  events: [],
  start_pose: null,
  end_pose: null,
  layouts: [],
  fits: [],
  arena: null,
  roles: { architect: "", builder: "" },
};

/** A page gives the viewer's space to the dialogue when this is false. @param {Scene} scene */
export const hasWorld = (scene) => scene.arena !== null;

/** As `Message.part` on the server: a role is sent only where the speaker's name does not say it. @param {Message} message */
export function roleOf({ role, speaker }) {
  return role ?? (speaker === "Architect" ? "architect" : speaker === "Builder" ? "builder" : "other");
}

/** @param {Cell | Block} cell */
export const keyOf = (cell) => `${cell[0]},${cell[1]},${cell[2]}`;

/** @param {Arena} arena */
export const floorOf = (arena) => arena.low[1];

/** How many blocks it holds along x, y and z. @param {Arena} arena */
export const sidesOf = ({ low, high }) => low.map((from, axis) => high[axis] - from + 1);

/** The cells in the floor's corners, or that many cells further in. @param {Arena} arena @returns {Cell[]} */
export function cornersOf({ low, high }, inset = 0) {
  const zs = [low[2] + inset, high[2] - inset];
  return [low[0] + inset, high[0] - inset].flatMap((x) => zs.map((z) => /** @type {Cell} */ ([x, low[1], z])));
}

/** @param {GameEvent | undefined} event @returns {event is Move} */
export const isMove = (event) => event !== undefined && event.kind !== "message";

/** @param {Block[]} blocks @returns {World} */
export const toWorld = (blocks) => new Map(blocks.map((block) => [keyOf(block), block]));

/** @param {World} world @param {GameEvent} event */
function apply(world, event) {
  if (event.kind === "place") world.set(keyOf(event.cell), [...event.cell, event.colour]);
  else if (event.kind === "pick") world.delete(keyOf(event.cell));
}

/** The last world asked for. A step's captions, legend and pictures all ask. @type {WeakMap<Scene, [number, World]>} */
const latest = new WeakMap();

/** It must not be changed. @param {Scene} scene @param {number} step */
export function worldAt(scene, step) {
  const [known, last] = latest.get(scene) ?? [0, toWorld(scene.start)];
  if (known === step) return last;
  const [from, world] = known < step ? [known, new Map(last)] : [0, toWorld(scene.start)];
  for (const event of scene.events.slice(from, step)) apply(world, event);
  latest.set(scene, [step, world]);
  return world;
}

/** The Builder's last known pose. @param {Scene} scene @param {number} step */
export function poseAt(scene, step) {
  if (step === scene.events.length && scene.end_pose) return scene.end_pose;
  return scene.events.slice(0, step).findLast((event) => event.pose)?.pose ?? scene.start_pose;
}

/** The blocks of `world` that `other` lacks, or has in another colour. @param {World} world @param {World} other */
export function difference(world, other) {
  return [...world].filter(([key, block]) => other.get(key)?.[3] !== block[3]).map(([, block]) => block);
}

/** @param {Iterable<Block>} blocks */
export function countColours(blocks) {
  /** @type {Map<Colour, number>} */
  const counts = new Map();
  for (const block of blocks) counts.set(block[3], (counts.get(block[3]) ?? 0) + 1);
  return counts;
}

/** Where a target cannot move, its place on the floor matters, so the floor is framed too. @param {Scene} scene */
function landmarks({ arena }) {
  if (!arena || arena.movable) return [];
  const [width, , depth] = sidesOf(arena);
  return Math.max(width, depth) <= WIDEST_FLOOR ? cornersOf(arena) : [];
}

/**
 * What the camera frames at each step: the aligned target and all that is built while it lies that way.
 * Steps share one array for as long as the alignment holds, so the picture keeps still during playback.
 * @param {Scene} scene
 * @returns {Extent[]}
 */
export function extents(scene) {
  const world = toWorld(scene.start);
  const seen = (scene.layouts.length ? scene.layouts : [[]]).map(toWorld);
  const layouts = [null, ...scene.events].map((event, step) => {
    if (event) apply(world, event);
    const layout = scene.fits[step]?.layout ?? 0;
    const isNewlyAligned = !event || layout !== (scene.fits[step - 1]?.layout ?? 0);
    if (isNewlyAligned) for (const [key, block] of world) seen[layout].set(key, block);
    else if (event.kind === "place") apply(seen[layout], event);
    return layout;
  });
  const blocks = seen.map((cells) => [...cells.values(), ...landmarks(scene)]);
  return layouts.map((layout) => blocks[layout]);
}
