/** Keeps the element with `data-live` up to date from that address, without disturbing anyone who is using it. */

import { find } from "./lib/dom.js";
import { showFollowing } from "./lib/following.js";

const POLL_MS = 4000;
const part = find("[data-live]");

// A button that is replaced while it is held down loses its click.
const IN_USE = ":active, :popover-open, details[open], :focus-visible, .problems:hover";
const inUse = () => part.querySelector(IN_USE) !== null;

async function refresh() {
  const began = performance.now();
  if (!document.hidden && !inUse()) {
    const response = await fetch(part.dataset.live ?? "", { redirect: "manual" }).catch(() => null);
    const html = response?.ok ? await response.text().catch(() => null) : null;
    if (html !== null && !inUse()) part.innerHTML = html;
    const status = response?.type === "opaqueredirect" ? 401 : (response?.status ?? 0);
    showFollowing(part, html === null ? status : null);
  }
  // A large study is asked less often, so that watching it never takes much of the server.
  setTimeout(refresh, Math.max(POLL_MS, 10 * (performance.now() - began)));
}

setTimeout(refresh, POLL_MS);
