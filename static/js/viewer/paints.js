/** How an arena's colours look: a shade and a letter of its own for each. */

import { most } from "./space.js";

/** @import { Arena, Colour } from "./scene.js" */
/** @typedef {number[]} Rgb */

/**
 * @typedef {object} Coat
 * @property {Rgb} rgb
 * @property {Rgb} edge Between blocks.
 * @property {Rgb} line For what is drawn thinly against the background, which may be light or dark.
 * @property {Rgb} ink For its letter.
 * @property {Rgb} cross
 * @property {string} letter
 * @property {boolean} isPlain Whether its name alone gives its shade and its letter.
 */

/** @typedef {Record<Colour, Coat>} Coats */

const BLACK = [20, 22, 26];
const WHITE = [255, 255, 255];
const GREY = [130, 134, 142];
const LETTERS = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ23456789"]; // 0 and 1 pass for O and I
const LEVELS = [40, 105, 170, 235];
const SPARE_SHADES = LEVELS.flatMap((red) => LEVELS.flatMap((green) => LEVELS.map((blue) => [red, green, blue])));

/** @param {string} hex @returns {Rgb | null} */
const fromHex = (hex) =>
  /^#[\da-f]{6}$/i.test(hex) ? [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16)) : null;

/** @param {Rgb} a @param {Rgb} b The eye is keenest for green. */
const distance = (a, b) => Math.hypot(...[1.6, 2, 1.4].map((weight, n) => weight * (a[n] - b[n])));

/** @param {Rgb} rgb From 0 to 1. */
const luminance = (rgb) => [0.2126, 0.7152, 0.0722].reduce((sum, share, n) => sum + share * (rgb[n] / 255) ** 2.2, 0);

/** The theme's shade of that name, or else that of CSS. @param {Colour} colour */
function namedShade(colour) {
  const name = colour.toLowerCase().replace(/[\s_-]/g, "");
  if (!/^[a-z]+$/.test(name)) return null;
  const token = getComputedStyle(document.documentElement).getPropertyValue(`--block-${name}`).trim();
  if (token) return fromHex(token);
  const pen = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
  pen.fillStyle = "transparent"; // which stays, if the name is no colour
  pen.fillStyle = name;
  return fromHex(pen.fillStyle);
}

/** A name that gives no shade, or one that is taken, gets the shade farthest from all others. @param {Arena} arena */
function shadesOf({ colours }) {
  const given = colours.map(({ shade }) => fromHex(shade ?? ""));
  const taken = given.filter((rgb) => rgb !== null);
  /** @param {Rgb} rgb */
  const room = (rgb) => Math.min(...taken.map((other) => distance(rgb, other)));
  const named = colours.map(({ name }, index) => {
    const rgb = given[index] ? null : namedShade(name);
    if (!rgb || room(rgb) === 0) return null;
    taken.push(rgb);
    return rgb;
  });
  taken.push(WHITE, BLACK, GREY);
  const shades = colours.map((_, index) => {
    const known = given[index] ?? named[index];
    if (known) return known;
    const rooms = SPARE_SHADES.map(room);
    const spare = SPARE_SHADES[rooms.indexOf(most(rooms))];
    taken.push(spare);
    return spare;
  });
  return shades.map((rgb, index) => ({ rgb, isNamed: Boolean(named[index]) }));
}

/** Its initial if that is free, or else a later letter of its name, or else any. @param {Colour[]} names */
function lettersOf(names) {
  const spellings = names.map((name) => [...name.normalize("NFD").toUpperCase()]);
  const free = new Set(LETTERS);
  /** @param {string[]} wanted */
  const take = (wanted) => wanted.find((letter) => free.delete(letter));
  return spellings
    .map((spelling) => take(spelling.slice(0, 1)))
    .map((letter, index) => letter ?? take(spellings[index]))
    .map((letter) => letter ?? take(LETTERS) ?? "");
}

/** @param {Arena} arena @returns {Coats} */
function mix(arena) {
  const names = arena.colours.map(({ name }) => name);
  const letters = lettersOf(names);
  const coats = shadesOf(arena).map(({ rgb, isNamed }, index) => {
    const light = luminance(rgb);
    const isDark = light < 0.08;
    const letter = letters[index];
    const coat = {
      rgb,
      edge: isDark ? GREY : rgb.map((channel) => channel * 0.45),
      line: light < 0.04 || light > 0.75 ? GREY : rgb,
      ink: light < 0.24 ? WHITE : BLACK,
      cross: isDark ? WHITE : BLACK,
      letter,
      isPlain: isNamed && names[index].toUpperCase().startsWith(letter),
    };
    return [names[index], coat];
  });
  return Object.fromEntries(coats);
}

/** By the colours' JSON, since every scene brings its own copy of its arena. @type {Map<string, Coats>} */
const mixed = new Map();

/** @param {Arena} arena */
export function coatsOf(arena) {
  const key = JSON.stringify(arena.colours);
  const coats = mixed.get(key) ?? mix(arena);
  mixed.set(key, coats);
  return coats;
}

const sheet = new CSSStyleSheet();
document.adoptedStyleSheets.push(sheet);
/** @type {Coats | null} */
let worn = null;

/** Colour the page's elements that have a `data-colour` as this arena does. @param {Arena} arena */
export function wearColours(arena) {
  const coats = coatsOf(arena);
  if (coats === worn) return;
  worn = coats;
  const rules = Object.entries(coats).map(([name, { rgb, line, ink, cross }]) => {
    const parts = Object.entries({ paint: rgb, "paint-line": line, "paint-ink": ink, "paint-cross": cross });
    return `[data-colour="${CSS.escape(name)}"]{${parts.map(([part, value]) => `--${part}:rgb(${value})`).join(";")}}`;
  });
  sheet.replaceSync(rules.join(""));
}
