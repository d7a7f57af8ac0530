/**
 * A person's unsent writes, in localStorage, where all their tabs find them.
 *
 * Each write has an entry of its own. Tabs cannot lock the storage (Web Locks need HTTPS), and so two of
 * them would overwrite each other's changes to a list.
 */

import { person } from "./api.js";

/**
 * @typedef {object} Write
 * @property {string} id
 * @property {number} order
 * @property {string} topic The study or the graph that it belongs to.
 * @property {{title: string, url: string}} page Where it was made.
 * @property {string} url
 * @property {string} [method]
 * @property {any} body
 * @property {string} [chain] A write builds on the earlier ones of its chain, and is refused with them.
 * @property {boolean} [fleeting] It cannot be made again later, so its refusal is told and then forgotten.
 * @property {string} [refusal] The server's reason. The write then stays until the person deals with it.
 */

const PREFIX = `write:${person}:`;

/** What did not fit into the storage. It lasts as long as this tab. @type {Map<string, Write>} */
const overflow = new Map();

/** @returns {Write[]} Oldest first. */
export function storedWrites() {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
  /** @type {Write[]} */
  const stored = keys.flatMap((key) => JSON.parse(localStorage.getItem(key) ?? "[]"));
  const all = [...stored.filter(({ id }) => !overflow.has(id)), ...overflow.values()];
  return all.sort((a, b) => a.order - b.order || (a.id < b.id ? -1 : 1));
}

/** @param {Write} write */
export function store(write) {
  try {
    localStorage.setItem(PREFIX + write.id, JSON.stringify(write));
    overflow.delete(write.id);
  } catch {
    overflow.set(write.id, write);
  }
}

/** @param {Write} write */
export function forget({ id }) {
  overflow.delete(id);
  localStorage.removeItem(PREFIX + id);
}

/** Whether closing this tab would lose something. */
export const isOverflowing = () => overflow.size > 0;

/** @param {(write: Write, before: Write | null, now: Write | null) => void} listener */
export function watchOtherTabs(listener) {
  addEventListener("storage", ({ key, oldValue, newValue }) => {
    if (!key?.startsWith(PREFIX)) return;
    const before = JSON.parse(oldValue ?? "null");
    const now = JSON.parse(newValue ?? "null");
    listener(now ?? before, before, now);
  });
}

addEventListener("beforeunload", (event) => isOverflowing() && event.preventDefault());
