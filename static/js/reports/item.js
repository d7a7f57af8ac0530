/** One item with its replay. Digits and Enter settle the first criterion that has no majority. */

import { find, h, pageData } from "../lib/dom.js";
import { bindKeys } from "../lib/keys.js";
import { Chat } from "../viewer/chat.js";
import { Viewer } from "../viewer/viewer.js";

const scene = pageData("scene");
const viewer = new Viewer(find("#viewer"), { stepKeys: true });
new Chat(find("#chat"), viewer);
viewer.load(scene, scene.events.length);

/** @type {(key: string, label: string, id: string) => {keys: string[], label: string, run: () => void}} */
const follow = (key, label, id) => ({ keys: [key], label, run: () => document.getElementById(id)?.click() });
bindKeys("Items", [
  follow("j", "Next item", "next"),
  follow("k", "Previous item", "previous"),
  follow("l", "List", "list"),
]);

const form = document.querySelector("form[data-open]");
if (form instanceof HTMLFormElement) {
  const inputs = [.../** @type {NodeListOf<HTMLInputElement>} */ (form.querySelectorAll("label input:enabled"))];
  const choices = inputs.slice(0, 9).map((input, index) => {
    input.parentElement?.append(h("kbd", { "aria-hidden": "true" }, index + 1));
    return { keys: [String(index + 1)], label: input.value, run: () => input.click() };
  });
  find("button", form).append(h("kbd", {}, "Enter"));
  bindKeys("Decision", [...choices, { keys: ["Enter"], label: "Save the decision", run: () => form.requestSubmit() }]);
}
