/** Every page sends the work that other pages have left behind, and ordinary pages name what cannot be sent. */

import { h } from "./dom.js";
import { discard, GONE, outboxOf } from "./outbox.js";
import { describeTrouble } from "./save-state.js";
import { storedWrites, watchOtherTabs } from "./stored-writes.js";

/** @import { Outbox } from "./outbox.js" */
/** @import { Write } from "./stored-writes.js" */

/** @type {Set<Outbox>} */
const watched = new Set();
const notice = document.getElementById("unsent");

/** @param {Write} write A parser's update is nobody's work, and nor is the note that the practice round was done. */
const isWork = ({ body }) => !body.by_parser && Object.keys(body).length > 0;

/** @param {Outbox} outbox */
function lineFor(outbox) {
  const { refused, waiting, trouble } = outbox;
  const stuck = (trouble ? waiting : refused).filter(isWork);
  if (!stuck.length) return [];
  const { page, refusal } = stuck[0];
  const title = h("bdi", {}, page.title);
  const lead = ["Some of your work on ", refusal === GONE ? title : h("a", { href: page.url }, title)];
  if (trouble) return [h("li", {}, lead, " is not saved yet. ", describeTrouble(trouble))];
  const button = h("button", { class: "small", onclick: () => discard(outbox, refused, stuck.length) }, "Discard it");
  const cause = refusal === GONE ? GONE : `It was refused at the time: “${refusal}” Open it to try again.`;
  return [h("li", {}, lead, ` was not saved. ${cause} `, button)];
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
