/** A game's page, with or without a world. The address always names the step on screen. */

import { followAddress, showInAddress } from "./lib/address.js";
import { copyText } from "./lib/clipboard.js";
import { find } from "./lib/dom.js";
import { bindKeys } from "./lib/keys.js";
import { Chat } from "./viewer/chat.js";
import { fetchScene } from "./viewer/fetch-scene.js";

/** @param {import("./viewer/viewer.js").Viewer | import("./viewer/playhead.js").Playhead} viewer */
export async function showGame(viewer) {
  new Chat(find("#chat"), viewer);
  const scene = await fetchScene(find("#game").dataset.scene ?? "", find("#chat"));
  if (!scene) return;

  followAddress("step", (linked) => {
    const step = linked?.match(/^\d+$/) ? Number(linked) : scene.events.length;
    if (viewer.scene === scene) viewer.setStep(step);
    else viewer.load(scene, step);
  });
  viewer.onStep((step) => showInAddress("step", String(step)));

  const copyMoment = () => copyText(new URL(`#step=${viewer.step}`, location.href).href);
  find("#copy-moment").addEventListener("click", copyMoment);
  bindKeys("Game", [{ keys: ["c"], label: "Copy a link to this moment", run: copyMoment }]);
}
