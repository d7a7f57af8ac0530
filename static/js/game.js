/** The page of a game that has a world to replay. */

import { showGame } from "./game-page.js";
import { find } from "./lib/dom.js";
import { Viewer } from "./viewer/viewer.js";

await showGame(new Viewer(find("#viewer"), { stepKeys: true }));
