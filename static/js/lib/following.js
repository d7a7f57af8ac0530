/** Saying that a part of the page which keeps itself up to date has stopped doing so. */

import { h } from "./dom.js";

const SHUT_OUT = "It has been deleted, or you may no longer see it.";
/** @type {Record<number, string>} */
const CAUSES = { 401: "You have been signed out.", 403: SHUT_OUT, 404: SHUT_OUT };

/** @type {WeakMap<Element, HTMLElement>} */
const notices = new WeakMap();

/** @param {Element} part @param {number | null} failure The status of the last request for it, unless that succeeded. */
export function showFollowing(part, failure) {
  const old = notices.get(part);
  if (failure === null) return old?.remove();
  const text = `This is not being kept up to date. ${CAUSES[failure] ?? "The server does not answer."}`;
  if (old?.isConnected && old.textContent === text) return;
  const notice = h("p", { class: "notice warning", role: "status" }, text);
  old?.remove();
  part.before(notice);
  notices.set(part, notice);
}
