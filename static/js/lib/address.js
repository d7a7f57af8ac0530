/** The part of the address after `#`, which names what is on screen so that it can be shared. */

const REST_MS = 150; // browsers limit how often the address may change
let timer = 0;

/**
 * @param {string} name
 * @param {(value: string | null) => void} go Called now, and whenever a link gives the name another value.
 */
export function followAddress(name, go) {
  const valueIn = (/** @type {string} */ address) => new URLSearchParams(new URL(address).hash.slice(1)).get(name);
  go(valueIn(location.href));
  addEventListener("hashchange", ({ newURL }) => valueIn(newURL) !== null && go(valueIn(newURL)));
}

/** @param {string} name @param {string | null} value Null leaves the address as it is. */
export function showInAddress(name, value) {
  clearTimeout(timer);
  if (value === null) return;
  timer = setTimeout(() => history.replaceState(null, "", `#${new URLSearchParams({ [name]: value })}`), REST_MS);
}
