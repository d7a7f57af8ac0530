/** Keeps the element with `data-live` up to date from that address, without disturbing anyone who is using it. */

import { find } from "./lib/dom.js";

const POLL_MS = 4000;
const part = find("[data-live]");

const inUse = () => part.querySelector(":popover-open, details[open], :focus-visible, .problems:hover") !== null;

async function refresh() {
  const began = performance.now();
  if (!document.hidden && !inUse()) {
    const response = await fetch(part.dataset.live ?? "", { redirect: "error" }).catch(() => null);
    const html = response?.ok ? await response.text() : null;
    if (html !== null && !inUse()) part.innerHTML = html;
  }
  // A large study is asked less often, so that watching it never takes much of the server.
  setTimeout(refresh, Math.max(POLL_MS, 10 * (performance.now() - began)));
}

setTimeout(refresh, POLL_MS);
