import { find } from "../lib/dom.js";
import { followConditions } from "./conditions.js";

// The browser may put earlier answers back after this script has run.
addEventListener("pageshow", followConditions(find(".questionnaire")));
