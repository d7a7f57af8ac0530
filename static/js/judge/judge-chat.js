/** The judging screen for dialogues with no world, which loads nothing that draws. */

import { Playhead } from "../viewer/playhead.js";
import { start } from "./start.js";

await start(new Playhead());
