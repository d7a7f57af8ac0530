/** The Builder's camera, which is also their pose. It is told of the arena and of what is built, and of no target. */

import { dragged, fit, project, STEEPEST } from "../viewer/camera.js";
import { compassOf } from "../viewer/compass.js";
import { floorOf, sidesOf } from "../viewer/scene.js";
import { add, axesOf, centreOf, clamp, EYE_HEIGHT, least, most, nearestQuarter, RADIANS } from "../viewer/space.js";

/** @import { Shot, Size, View } from "../viewer/camera.js" */
/** @import { Arena, Block, Cell, Pose } from "../viewer/scene.js" */
/** @import { Vector } from "../viewer/space.js" */

const ASKEW = 18; // enough to click on a block's side, and little enough that left is plainly left
const IS_TOUCH = matchMedia("(pointer: coarse)").matches;
const PITCH = IS_TOUCH ? 40 : 32; // a finger needs more of a block's top
const LAYERS = 3; // are framed at first, and so many more whenever those are nearly full
const STAND_OFF = 2; // between the Builder and the floor's edge
const FINGER_PIXELS = 32; // if the whole floor leaves a block less, the view closes in on what is built
const ELBOW_ROOM = 2.5; // blocks of floor that such a view has round it
const LEAST_RADIUS = 3.5;

/** @typedef {{centre: Vector, radius: number}} Circle On the floor. */

/** @param {Vector} from @param {Vector} to */
const across = (from, to) => Math.hypot(to[0] - from[0], to[2] - from[2]);

/** @param {Vector[]} points @param {number} floor @returns {Circle} */
function circleRound(points, floor) {
  const [x, z] = [0, 2].map((axis) => points.map((point) => point[axis])).map((all) => (least(all) + most(all)) / 2);
  /** @type {Vector} */
  const centre = [x, floor, z];
  return { centre, radius: Math.max(LEAST_RADIUS, most(points.map((point) => across(centre, point))) + ELBOW_ROOM) };
}

export class Standpoint {
  /** @type {View} */
  view = "orbit";
  #arena;
  #yaw;
  #pitch;
  #zoom = 1;
  /** @type {Vector} */
  #pan = [0, 0, 0];
  #layers = LAYERS;
  /** Round what is built. @type {Circle | null} */
  #site = null;
  #isCramped = false;
  /** @type {{shot: Shot, size: Size} | null} */
  #last = null;

  /** @param {Arena} arena @param {Pose | null} pose To go on from. Without one, it faces north. */
  constructor(arena, pose) {
    this.#arena = arena;
    this.#yaw = pose?.yaw ?? (compassOf(arena)[0]?.yaw ?? 0) + ASKEW;
    this.#pitch = clamp(pose?.pitch ?? PITCH, 0, STEEPEST);
  }

  /** The quarter turn by which left and right are told, as in `annotator.world.perspective`. */
  get facing() {
    return nearestQuarter(this.pose.yaw);
  }

  /**
   * On the camera's line of sight, but at the floor's edge, as near as a Builder stands in Minecraft.
   * @returns {Pose}
   */
  get pose() {
    const [width, , depth] = sidesOf(this.#arena);
    const distance = Math.max(width, depth) / 2 + STAND_OFF;
    const watched = add(add(this.#middle, this.#pan), [0, 1, 0]);
    const [x, y, z] = add(watched, axesOf(this.#yaw, this.#pitch)[2], -distance);
    const feet = Math.max(floorOf(this.#arena), y - EYE_HEIGHT);
    const yaw = this.#yaw - 360 * Math.round(this.#yaw / 360);
    const rounded = (/** @type {number} */ value) => Math.round(value * 100) / 100;
    return { x: rounded(x), y: rounded(feet), z: rounded(z), yaw: rounded(yaw), pitch: rounded(this.#pitch) };
  }

  /** @returns {Vector} */
  get #middle() {
    const { low, high } = this.#arena;
    return [(low[0] + high[0] + 1) / 2, low[1], (low[2] + high[2] + 1) / 2];
  }

  /** Its corners have the frame's margin. @returns {Circle} */
  get #floor() {
    const [width, , depth] = sidesOf(this.#arena);
    return { centre: this.#middle, radius: 0.44 * Math.hypot(width, depth) };
  }

  /** @returns {Circle} */
  get #framed() {
    const floor = this.#floor;
    return this.#isCramped && this.#site && this.#site.radius < floor.radius ? this.#site : floor;
  }

  /** Walk round the floor. @param {number} quarters Positive is to the left. */
  walk(quarters) {
    this.#yaw = nearestQuarter(this.#yaw) + 90 * quarters + ASKEW;
  }

  /** Back to the first view of this side. */
  straighten() {
    this.walk(0);
    this.#pitch = PITCH;
    this.#zoom = 1;
    this.#pan = [0, 0, 0];
  }

  /** @param {number} yaw @param {number} pitch */
  orbit(yaw, pitch) {
    this.#yaw += yaw;
    this.#pitch = clamp(this.#pitch + pitch, 0, STEEPEST);
  }

  /** @param {number} factor Above 1 moves closer. */
  zoom(factor) {
    const farthest = (0.5 * this.#framed.radius) / this.#floor.radius;
    this.#zoom = clamp(this.#zoom * factor, farthest, Math.max(3, most(sidesOf(this.#arena)) / 4));
  }

  /** @param {number} rightwards In pane heights. @param {number} downwards */
  pan(rightwards, downwards) {
    if (this.#last) this.#pan = add(this.#pan, dragged(this.#last.shot, rightwards, downwards));
  }

  /** The view moves seldom, since a picture that moves is hard to click on. @param {Block[]} blocks All that stand. */
  makeRoomFor(blocks) {
    for (const [, y] of blocks) this.#makeRoomAbove(y);
    const points = blocks.map(centreOf);
    const site = this.#site;
    if (!points.length) this.#site = null;
    else if (!site || points.some((point) => across(site.centre, point) > site.radius - 1)) {
      const wasClose = this.#framed === site;
      this.#site = circleRound(points, floorOf(this.#arena));
      if (!wasClose && this.#framed !== this.#site) return;
      this.#zoom = 1;
      this.#pan = [0, 0, 0];
    }
  }

  /** @param {number} y Of a block. */
  #makeRoomAbove(y) {
    const wanted = y - floorOf(this.#arena) + 1;
    this.#layers = Math.max(this.#layers, LAYERS * Math.ceil(wanted / LAYERS));
  }

  /** Move only if the cell is out of sight. @param {Cell} cell @returns {boolean} Whether it moved. */
  reveal(cell) {
    if (!this.#last) return false;
    const { shot, size } = this.#last;
    if (project(centreOf(cell), shot, size.width / size.height).every((at) => Math.abs(at) < 0.95)) return false;
    const showsFloor = this.#framed !== this.#site && this.#zoom <= 1 && this.#pan.every((along) => !along);
    if (showsFloor) this.#makeRoomAbove(cell[1]);
    else this.#pan = add(this.#pan, add(centreOf(cell), shot.centre, -1));
    return true;
  }

  /** It frames a cylinder, which looks the same from every side. @param {Circle} circle @param {Size} size */
  #fit({ centre, radius }, size) {
    const points = Array.from({ length: 24 }, (_, n) => {
      const angle = (this.#yaw + 30 * n) * RADIANS;
      return add(centre, [radius * Math.sin(angle), n < 12 ? 0 : this.#layers, radius * Math.cos(angle)]);
    });
    return fit(points, this.#yaw, this.#pitch, size);
  }

  /** @param {unknown} _ @param {unknown} __ @param {Size} size */
  shot(_, __, size) {
    this.#isCramped = IS_TOUCH && Math.min(size.width, size.height) < 2 * this.#floor.radius * FINGER_PIXELS;
    const framed = this.#framed;
    const whole = this.#fit(framed, size);
    // Zooming closes in on the middle of the circle, which is not quite the middle of the picture.
    const centre = add(add(framed.centre, this.#pan), add(whole.centre, framed.centre, -1), 1 / this.#zoom);
    const shot = { ...whole, centre, distance: whole.distance / this.#zoom };
    this.#last = { shot, size };
    return shot;
  }
}
