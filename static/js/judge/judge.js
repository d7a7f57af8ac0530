import { find, pageData } from "../lib/dom.js";
import { Viewer } from "../viewer/viewer.js";
import { start } from "./start.js";

/** @type {{criteria: import("./rubric.js").Criterion[]}} */
const { criteria } = pageData("judge-data");
// Where words are marked, the arrows choose them.
const stepKeys = !criteria.some(({ kind }) => kind === "spans");

await start(new Viewer(find("#viewer"), { stepKeys }));
