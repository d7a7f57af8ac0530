import { find } from "../lib/dom.js";
import { Viewer } from "../viewer/viewer.js";
import { start } from "./start.js";

await start(new Viewer(find("#viewer"), { stepKeys: true }));
