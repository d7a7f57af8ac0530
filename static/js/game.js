/** The replay page. The address always names the step on screen. */

import { api } from "./lib/api.js";
import { copyText } from "./lib/clipboard.js";
import { find } from "./lib/dom.js";
import { bindKeys } from "./lib/keys.js";
import { Chat } from "./viewer/chat.js";
import { Viewer } from "./viewer/viewer.js";

const viewer = new Viewer(find("#viewer"), { plotlyUrl: document.body.dataset.plotly ?? "", stepKeys: true });
new Chat(find("#chat"), viewer);
const scene = await api(find("#game").dataset.scene ?? "");

function linkedStep() {
  const step = /^#step=(\d+)$/.exec(location.hash)?.[1];
  return Math.min(Number(step ?? Infinity), scene.events.length);
}

const copyMoment = () => copyText(new URL(`#step=${viewer.step}`, location.href).href);
let rewrite = 0;

viewer.load(scene, linkedStep());
viewer.onStep(() => {
  // Browsers limit how often the address may change.
  clearTimeout(rewrite);
  rewrite = setTimeout(() => history.replaceState(null, "", `#step=${viewer.step}`), 150);
});
addEventListener("hashchange", () => viewer.setStep(linkedStep()));
find("#copy-moment").addEventListener("click", copyMoment);
bindKeys("Game", [{ keys: ["c"], label: "Copy a link to this moment", run: copyMoment }]);
