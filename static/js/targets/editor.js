/** The target editor. Its draft stays in this browser until it is saved, and tabs that show it follow each other. */

import { make } from "../building/rules.js";
import { Workbench } from "../building/workbench.js";
import { api, person } from "../lib/api.js";
import { find, pageData } from "../lib/dom.js";
import { toWorld } from "../viewer/scene.js";

/** @import { Move } from "../viewer/scene.js" */

const { arena, roles, blocks, url } = pageData("target-data");
const form = /** @type {HTMLFormElement} */ (find("#new-target"));
const fields = /** @type {NodeListOf<HTMLInputElement>} */ (form.querySelectorAll(".field [name]"));
const problem = find("#problem");
const save = find("#save");
const draftKey = `target:${person}:${location.pathname}:${new URLSearchParams(location.search).get("corpus") ?? ""}`;

let world = toWorld(blocks);
let isAtRisk = false;

/** @param {Move} move */
function onMove(move) {
  make(world, move);
  bench.show(world, { last: move });
  keep();
}
const bench = new Workbench(find("#world"), { arena, roles, onMove, mayFloat: true });

const written = () => ({ ...Object.fromEntries(new FormData(form)), blocks: [...world.values()] });

/** @param {"draft" | "failed"} state @param {string} words */
function showState(state, words) {
  const line = find("#save-state");
  line.dataset.state = state;
  if (line.textContent !== words) line.textContent = words;
}

function keep() {
  problem.hidden = true;
  try {
    localStorage.setItem(draftKey, JSON.stringify(written()));
    isAtRisk = false;
  } catch {
    isAtRisk = true;
  }
  if (isAtRisk) showState("failed", "This browser has no room for a draft, so keep this tab open.");
  else showState("draft", "Draft kept in this browser, not saved yet");
}

function restore() {
  const draft = JSON.parse(localStorage.getItem(draftKey) ?? "null");
  form.reset();
  for (const field of fields) field.value = draft?.[field.name] ?? field.value;
  world = toWorld(draft?.blocks ?? blocks);
  bench.show(world);
  showState("draft", draft ? "Draft kept in this browser, not saved yet" : "");
}

form.addEventListener("input", keep);
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  save.toggleAttribute("disabled", true);
  try {
    const target = await api(url, { ...written(), new_corpus: Boolean(form.querySelector("#corpus")) });
    localStorage.removeItem(draftKey);
    isAtRisk = false;
    location.assign(target.url);
  } catch (error) {
    problem.textContent = `Not saved. ${/** @type {Error} */ (error).message}`;
    problem.hidden = false;
  }
  save.toggleAttribute("disabled", false);
});
find("#restart").addEventListener("click", () => {
  if (!confirm("Discard this draft for good?")) return;
  localStorage.removeItem(draftKey);
  location.reload();
});
addEventListener("storage", ({ key }) => key === draftKey && restore());
addEventListener("pageshow", ({ persisted }) => persisted && restore());
addEventListener("beforeunload", (event) => isAtRisk && event.preventDefault());
restore();
save.removeAttribute("disabled");
