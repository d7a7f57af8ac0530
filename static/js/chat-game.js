/** The page of a game that is only chat. */

import { showGame } from "./game-page.js";
import { bindKeys } from "./lib/keys.js";
import { Playhead } from "./viewer/playhead.js";

const playhead = new Playhead();
bindKeys("Dialogue", [
  { keys: ["ArrowLeft", ","], label: "Previous message", run: () => playhead.setStep(playhead.step - 1) },
  { keys: ["ArrowRight", "."], label: "Next message", run: () => playhead.setStep(playhead.step + 1) },
  { keys: ["Home", "<"], label: "The start", run: () => playhead.setStep(0) },
  { keys: ["End", ">"], label: "The end", run: () => playhead.setStep(playhead.scene.events.length) },
]);
await showGame(playhead);
