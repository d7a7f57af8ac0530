/** Choices that last from one visit to the next. Storage may be blocked, or hold values from another version. */

/**
 * @template {string} T
 * @param {string} name
 * @param {readonly T[]} values The first is the default.
 */
export function preference(name, values) {
  const key = `blocktalk.viewer.${name}`;
  let value = values[0];
  try {
    value = values.find((known) => known === localStorage.getItem(key)) ?? value;
  } catch {
    // The default stands.
  }
  return {
    get value() {
      return value;
    },
    set value(chosen) {
      value = chosen;
      try {
        localStorage.setItem(key, chosen);
      } catch {
        // The choice lasts as long as the page.
      }
    },
  };
}
