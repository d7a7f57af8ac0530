/** What the pages of one item and of one scenario share: the dialogue, the world, and keys to move on. */

import { find, pageData } from "../lib/dom.js";
import { bindKeys } from "../lib/keys.js";
import { Chat } from "../viewer/chat.js";
import { Playhead } from "../viewer/playhead.js";
import { hasWorld } from "../viewer/scene.js";

/** @type {(key: string, label: string, id: string) => {keys: string[], label: string, run: () => void}} */
const follow = (key, label, id) => ({ keys: [key], label, run: () => document.getElementById(id)?.click() });

/**
 * @param {string} heading
 * @param {string} noun
 */
export function bindSteps(heading, noun) {
  bindKeys(heading, [
    follow("j", `Next ${noun}`, "next"),
    follow("k", `Previous ${noun}`, "previous"),
    follow("l", "List", "list"),
  ]);
}

/** For a Builder's scenario, the world ends with the effect of the page's first act. */
export async function showContext() {
  const scene = pageData("scene");
  const drawing = hasWorld(scene) && (await import("../viewer/viewer.js"));
  const viewer = drawing ? new drawing.Viewer(find("#viewer"), { stepKeys: true }) : new Playhead();
  new Chat(find("#chat"), viewer);
  viewer.load(scene, scene.events.length, { acts: pageData("acts") });
  return viewer;
}
