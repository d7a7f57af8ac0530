/** The form for a new room. The style sheet hides the fields that do not apply to who plays. */

import { find, pageData } from "../lib/dom.js";
import { Editor } from "../rubric/editor.js";
import { previewQuestions } from "../rubric/questionnaire-preview.js";

const form = /** @type {HTMLFormElement} */ (find(".room-form"));
const data = pageData("rubric-data");
const editor = new Editor(previewQuestions, { asksOfCandidates: false });
/** @param {string} selector @param {ParentNode} [root] */
const inputs = (selector, root = form) => /** @type {HTMLInputElement[]} */ ([...root.querySelectorAll(selector)]);
/** @param {string} name */
const given = (name) => String(new FormData(form).get(name) ?? "");

let shownCast = "people";

/** Questions that nobody has edited follow who plays. */
function offerQuestions() {
  const cast = given("cast");
  if (cast === shownCast || cast === "systems") return;
  const isUsual = JSON.stringify(editor.rows) === JSON.stringify(data.usual[shownCast]);
  shownCast = cast;
  if (isUsual) editor.change(() => editor.rows.splice(0, Infinity, ...structuredClone(data.usual[cast])));
}

/** @param {Element} card @returns {{models: number, chats: number}} The systems that it names. */
function offerSystems(card) {
  const known = data.systems[given("source")];
  const boxes = inputs("[type=checkbox]", card);
  for (const box of boxes) {
    box.disabled = !known.includes(box.value);
    box.closest("div")?.toggleAttribute("hidden", box.disabled);
  }
  find(".no-systems", card).hidden = boxes.some((box) => !box.disabled);
  const names = inputs("[name$='-model']", card);
  const last = names.findLastIndex((each) => each.value.trim());
  for (const [index, name] of names.entries()) name.closest("details")?.toggleAttribute("hidden", index > last + 1);
  const models = boxes.filter((box) => box.checked && !box.disabled).length;
  return { models, chats: names.filter((each) => each.value.trim()).length };
}

function update() {
  offerQuestions();
  const [architects, builders] = [...form.querySelectorAll(".entrants")].map(offerSystems);
  const { models, chats } = given("cast") === "builder" ? builders : architects;
  const competes = chats > 0 && models + chats > 1;
  const [delay] = inputs("[name=reply_seconds]");
  delay.dataset.usual ??= delay.placeholder;
  delay.placeholder = competes ? data.chat_seconds : delay.dataset.usual;
  const seconds = delay.value || delay.placeholder;
  const text =
    Number(seconds) < data.chat_seconds
      ? `A chat model seldom replies within ${seconds} s, so its delay may give it away. Allow about ${data.chat_seconds}.`
      : `Every reply will take at least ${seconds} s, so that a chat model’s delay does not give it away.`;
  Object.assign(find("#chat-delay"), { textContent: `${text} This is set under “Limits”.`, hidden: !competes });
}

form.addEventListener("input", update);
addEventListener("pageshow", update);
update();
