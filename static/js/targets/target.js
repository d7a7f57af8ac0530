/** A target's page. */

import { find, pageData } from "../lib/dom.js";
import { toWorld } from "../viewer/scene.js";
import { stillScene } from "../viewer/still.js";
import { Viewer } from "../viewer/viewer.js";

const data = pageData("target-data");
new Viewer(find("#target"), { still: true }).load(stillScene(data, toWorld(data.blocks)));
