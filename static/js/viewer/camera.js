/** The one camera that all panes share. Plotly's own is off: it forgets drags made during playback. */

import { compassOf } from "./compass.js";
import { cornersOf, floorOf, sidesOf } from "./scene.js";
import { add, axesOf, centreOf, clamp, dot, eyeOf, least, most, nearestQuarter, RADIANS, scale } from "./space.js";

/** @import { Arena, Extent, Pose } from "./scene.js" */
/** @import { Vector } from "./space.js" */
/** @typedef {"orbit" | "top" | "builder"} View */
/** @typedef {{centre: Vector, yaw: number, pitch: number, distance: number}} Shot */
/** @typedef {{width: number, height: number}} Size */
/** @typedef {Pick<Camera, "view" | "shot" | "orbit" | "zoom" | "pan">} Viewpoint What a stage needs of a camera. */

const HALF_HEIGHT = Math.tan(22.5 * RADIANS); // Plotly's field of view is fixed at 45°
const FILL = 0.84; // of the pane, which leaves room to orbit and for the caption
const LARGEST_BLOCK = 52; // pixels; any closer, and near blocks loom over far ones
const OPENING_PITCH = 30;
const OPENING_TURN = 20;
export const STEEPEST = 89.5; // straight down leaves "up" undefined

/** The corners of each column's highest block and of its shadow. @param {Extent} cells @param {number} floor */
function outline(cells, floor) {
  /** @type {Map<string, Extent[number]>} */
  const tops = new Map();
  for (const cell of cells) {
    const column = `${cell[0]},${cell[2]}`;
    if (cell[1] >= (tops.get(column) ?? cell)[1]) tops.set(column, cell);
  }
  return [...tops.values()].flatMap(([x, y, z]) =>
    [0, 1, 2, 3, 4, 5, 6, 7].map((n) => /** @type {Vector} */ ([x + (n & 1), n & 2 ? y + 1 : floor, z + (n >> 2)])),
  );
}

/**
 * The nearest shot from this direction that holds all the points.
 * @param {Vector[]} points @param {number} yaw @param {number} pitch @param {Size} size
 * @returns {Shot}
 */
export function fit(points, yaw, pitch, { width, height }) {
  const [right, up, forward] = axesOf(yaw, pitch);
  const depths = points.map((point) => dot(point, forward));
  const depth = (least(depths) + most(depths)) / 2;
  /** Slide two opposite sides of the view in until they touch. @param {Vector} axis @param {number} slope */
  const squeeze = (axis, slope) => {
    const [high, low] = [1, -1].map((sign) =>
      most(points.map((point, n) => sign * dot(point, axis) - slope * (depths[n] - depth))),
    );
    return { middle: (high - low) / 2, distance: (high + low) / (2 * slope) };
  };
  const across = squeeze(right, (HALF_HEIGHT * FILL * width) / height);
  const upward = squeeze(up, HALF_HEIGHT * FILL);
  const centre = add(add(scale(forward, depth), right, across.middle), up, upward.middle);
  const nearest = height / (2 * HALF_HEIGHT * LARGEST_BLOCK);
  return { centre, yaw, pitch, distance: Math.max(nearest, across.distance, upward.distance) };
}

/** @param {Shot} shot */
export const positionOf = (shot) => add(shot.centre, axesOf(shot.yaw, shot.pitch)[2], -shot.distance);

/**
 * Where a point falls in the pane, from -1 to 1 rightwards and upwards.
 * @param {Vector} point @param {Shot} shot @param {number} aspect
 */
export function project(point, shot, aspect) {
  const offset = add(point, positionOf(shot), -1);
  const [right, up, forward] = axesOf(shot.yaw, shot.pitch).map((axis) => dot(offset, axis));
  const half = Math.max(forward, 0.01) * HALF_HEIGHT;
  return [right / (half * aspect), up / half];
}

/**
 * The reverse of `project`: the line of sight through a place in the pane.
 * @param {number[]} place From -1 to 1 rightwards and upwards. @param {Shot} shot @param {number} aspect
 * @returns {import("./picking.js").Ray}
 */
export function rayThrough([x, y], shot, aspect) {
  const [right, up, forward] = axesOf(shot.yaw, shot.pitch);
  const direction = add(add(forward, right, x * HALF_HEIGHT * aspect), up, y * HALF_HEIGHT);
  return { origin: positionOf(shot), direction };
}

/**
 * How far a drag moves what a shot looks at.
 * @param {Shot} shot @param {number} rightwards In pane heights. @param {number} downwards
 */
export function dragged({ yaw, pitch, distance }, rightwards, downwards) {
  const [right, up] = axesOf(yaw, pitch);
  const height = 2 * HALF_HEIGHT * distance;
  return add(scale(right, -rightwards * height), up, downwards * height);
}

export class Camera {
  /** @type {View} */
  view = "orbit";
  /** Whether the Builder plays on a page, and so sees the whole floor, which one in Minecraft does not. */
  buildsOnPage = false;
  /** @type {Pose | null} The Builder as they stood when the camera was last reset. */
  #anchor = null;
  /** The yaw to open with when there is no Builder to stand behind. */
  #north = 0;
  #mostZoom = 4;
  #yaw = 0;
  #pitch = OPENING_PITCH;
  #zoom = 1;
  /** @type {Vector} */
  #pan = [0, 0, 0];
  /** @type {{blocks: Extent, size: Size, shot: Shot} | null} */
  #framed = null;
  /** @type {Shot | null} */
  #last = null;

  /**
   * Start again from the Builder's side, or else facing north.
   * @param {View} view
   * @param {Pose | null} pose
   * @param {Arena} arena
   */
  reset(view, pose, arena) {
    this.#north = compassOf(arena)[0]?.yaw ?? 0;
    this.#mostZoom = Math.max(4, most(sidesOf(arena)) / 3);
    this.view = view;
    this.#anchor = pose;
    this.#yaw = this.#openingYaw();
    this.#pitch = view === "top" ? STEEPEST : OPENING_PITCH;
    this.#zoom = 1;
    this.#pan = [0, 0, 0];
    this.#framed = this.#last = null;
  }

  /** A little off the grid line nearest to the Builder's heading: left stays left, and depth can be counted. */
  #openingYaw() {
    const yaw = this.#anchor?.yaw ?? this.#north;
    const quarter = nearestQuarter(yaw);
    if (this.view === "top") return quarter;
    // From straight behind, the Builder hides what they look at. So take the other side of the line, if it is near.
    const side = yaw < quarter ? -1 : 1;
    return quarter + OPENING_TURN * (Math.abs(yaw - quarter) < OPENING_TURN ? -side : side);
  }

  get facing() {
    return this.#last?.yaw ?? this.#yaw;
  }

  /** Turning leaves the top and the Builder's views, from where they were. @param {number} yaw @param {number} pitch */
  orbit(yaw, pitch) {
    if (this.view === "builder" && this.#last) [this.#yaw, this.#pitch] = [this.#last.yaw, this.#last.pitch];
    this.view = "orbit";
    this.#yaw += yaw;
    this.#pitch = clamp(this.#pitch + pitch, 0, STEEPEST);
  }

  /** @param {number} factor Above 1 moves closer. */
  zoom(factor) {
    this.#zoom = clamp(this.#zoom * factor, 0.2, this.#mostZoom);
  }

  /** Drag the picture, in pane heights. @param {number} rightwards @param {number} downwards */
  pan(rightwards, downwards) {
    if (!this.#last || this.view === "builder") return;
    this.#pan = add(this.#pan, dragged(this.#last, rightwards, downwards));
  }

  /**
   * @param {Extent} blocks To frame.
   * @param {Pose | null} pose
   * @param {Size} size
   * @param {Arena} arena
   * @returns {Shot}
   */
  shot(blocks, pose, size, arena) {
    if (this.view === "builder" && pose && this.buildsOnPage && blocks.length) {
      const whole = fit(outline(blocks, floorOf(arena)), pose.yaw, clamp(pose.pitch, 15, STEEPEST), size);
      this.#last = { ...whole, distance: whole.distance / this.#zoom };
    } else if (this.view === "builder" && pose) {
      // Over the shoulder: with so narrow a field of view, first person would miss half of the blocks.
      const centre = add(eyeOf(pose), axesOf(pose.yaw, pose.pitch)[2], 3);
      const distance = 9 / Math.min(1, size.width / size.height) / this.#zoom;
      this.#last = { centre, yaw: pose.yaw, pitch: clamp(pose.pitch + 15, 15, 60), distance };
    } else {
      const { centre, distance } = this.#frame(blocks, size, arena);
      const [yaw, pitch] = [this.#yaw, this.#pitch];
      this.#last = { centre: add(centre, this.#pan), yaw, pitch, distance: distance / this.#zoom };
    }
    return this.#last;
  }

  /** @param {Extent} blocks @param {Size} size @param {Arena} arena */
  #frame(blocks, size, arena) {
    const { width, height } = size;
    const old = this.#framed?.size.width === width && this.#framed.size.height === height ? this.#framed : null;
    if (old?.blocks === blocks) return old.shot;
    const points = outline(blocks.length ? blocks : cornersOf(arena, 1), floorOf(arena));
    const direction = /** @type {const} */ ([this.#openingYaw(), this.view === "top" ? STEEPEST : OPENING_PITCH]);
    let shot = fit(points, ...direction, size);
    if (this.#anchor) {
      // The Builder is in the picture too, unless that would make the blocks too small to count.
      const wider = fit([...points, add(eyeOf(this.#anchor), [0, 0.2, 0])], ...direction, size);
      if (wider.distance < 1.3 * shot.distance) shot = wider;
    }
    // A new alignment moves the camera only if it must.
    /** @param {Shot} from */
    const holds = (from) =>
      blocks.every((b) => project(centreOf(b), from, width / height).every((n) => Math.abs(n) < FILL));
    if (old && old.shot.distance < 1.25 * shot.distance && holds(old.shot)) shot = old.shot;
    this.#framed = { blocks, size, shot };
    return shot;
  }
}
