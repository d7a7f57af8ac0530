/** Every page sends the work that other pages have left behind, and ordinary pages name what cannot be sent. */

import { h } from "./dom.js";
import { outboxOf } from "./outbox.js";
import { describeTrouble } from "./save-state.js";
import { storedWrites, watchOtherTabs } from "./stored-writes.js";
import { count } from "./words.js";

/** @import { Outbox } from "./outbox.js" */

/** @type {Set<Outbox>} */
const watched = new Set();
const notice = document.getElementById("unsent");

/** @param {Outbox} outbox */
function lineFor(outbox) {
  const { refused, waiting, trouble } = outbox;
  const stuck = trouble ? waiting : refused;
  if (!stuck.length) return [];
  const { page, refusal } = stuck[0];
  const place = h("a", { href: page.url }, h("bdi", {}, page.title));
  const lead = ["Some of your work on ", place];
  if (trouble) return [h("li", {}, lead, " is not saved yet. ", describeTrouble(trouble))];
  const discard = () => confirm(`Discard ${count(refused.length, "change")} for good?`) && outbox.drop(refused);
  const button = h("button", { class: "small", onclick: discard }, "Discard it");
  return [h("li", {}, lead, ` was not saved. ${refusal} `, button)];
}

function show() {
  if (!notice) return;
  const lines = [...watched].flatMap(lineFor);
  notice.hidden = !lines.length;
  const isSame = lines.map(({ textContent }) => textContent).join("") === notice.textContent;
  if (!isSame) notice.replaceChildren(...lines);
}

/** @param {Outbox} outbox */
function watch(outbox) {
  if (!watched.has(outbox)) outbox.subscribe(show);
  watched.add(outbox);
}

/** A screen calls this once it has taken in its own topic's writes, which might otherwise leave unseen. */
export function sendUnsent() {
  for (const topic of new Set(storedWrites().map((write) => write.topic))) {
    watch(outboxOf(topic));
    outboxOf(topic).flush();
  }
  watchOtherTabs(({ topic }) => {
    watch(outboxOf(topic));
    show();
  });
  show();
}

if (notice) sendUnsent();
