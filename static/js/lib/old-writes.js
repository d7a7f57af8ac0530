/** Unsent work as format version 1 kept it: a list for each study, and for each tab of the editor. */

/** @import { NewWrite } from "./outbox.js" */

/** @param {(key: string) => boolean} fits @returns {any[]} The values, which leave the storage. */
function take(fits) {
  const keys = Object.keys(localStorage).filter(fits);
  const values = keys.flatMap((key) => JSON.parse(localStorage.getItem(key) ?? "[]"));
  for (const key of keys) localStorage.removeItem(key);
  return values;
}

/** @param {string} topic @returns {NewWrite[]} The refused ones, and then those that were waiting. */
export function takeOldWrites(topic) {
  /** @type {{reason: string, writes: NewWrite[]}[]} */
  const lists = take((key) => key === `refused:${topic}`);
  const refused = lists.flatMap(({ reason, writes }) => writes.map((write) => ({ ...write, refusal: reason })));
  const waiting = take((key) => key === `outbox:${topic}` || key.startsWith(`outbox:${topic}:`));
  // Two tabs could each hold a copy of one write.
  const distinct = new Map([...refused, ...waiting].map((write) => [JSON.stringify(write), write]));
  return [...distinct.values()];
}
