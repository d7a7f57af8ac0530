/** Starting the judging screen. */

import { find, pageData } from "../lib/dom.js";
import { sendUnsent } from "../lib/unsent.js";
import { rehearse } from "./rehearsal.js";
import { Screen } from "./screen.js";
import { Session } from "./session.js";

/** @import { Playhead } from "../viewer/playhead.js" */
/** @import { Viewer } from "../viewer/viewer.js" */

/** @param {Viewer | Playhead} viewer */
export async function start(viewer) {
  const study = pageData("judge-data");
  const screen = new Screen(study, viewer);
  if (study.sign_in_url) document.body.dataset.signIn = study.sign_in_url;

  if (study.rehearsal.length) {
    find("#save-state").textContent = "These answers are not stored";
    await rehearse(screen, study.rehearsal);
  }
  if (study.next_url) {
    const session = new Session(screen, study);
    if (study.rehearsal.length) session.outbox.push({ url: study.practised_url, body: {} });
    session.open();
    sendUnsent();
  } else {
    screen.end({ ending: "previewed", judged: 0, ...study });
    screen.offer("", "Submit", {});
  }
}
