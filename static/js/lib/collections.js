/** Small operations on maps and sets. */

/** @template T @param {Map<string, T[]>} lists @param {string} key @param {T} value */
export function append(lists, key, value) {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}

/** @template T @param {Set<T>} set @param {T} value */
export function toggled(set, value) {
  const next = new Set(set);
  if (!next.delete(value)) next.add(value);
  return next;
}
