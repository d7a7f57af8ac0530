/** Telling many speakers apart. */

const SHAPES = [..."●■▲◆★▼○□△◇☆▽"];

/**
 * A shape for each speaker, in the order in which they first speak. Two speakers need none.
 * @param {string[]} speakers
 * @returns {Map<string, string>}
 */
export function speakerMarks(speakers) {
  const names = [...new Set(speakers)];
  /** @param {number} index */
  const markOf = (index) => SHAPES[index % SHAPES.length] + (Math.floor(index / SHAPES.length) || "");
  return new Map(names.length > 2 ? names.map((name, index) => [name, markOf(index)]) : []);
}
