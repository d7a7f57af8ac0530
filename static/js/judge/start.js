/** Starting the judging screen. */

import { ApiError } from "../lib/api.js";
import { find, pageData } from "../lib/dom.js";
import { sendUnsent } from "../lib/unsent.js";
import { endingGoneBackTo } from "./ending.js";
import { rehearse } from "./rehearsal.js";
import { Screen } from "./screen.js";
import { Session } from "./session.js";

/** @import { Playhead } from "../viewer/playhead.js" */
/** @import { Viewer } from "../viewer/viewer.js" */
/** @import { Ending } from "./ending.js" */

/** @param {Viewer | Playhead} viewer */
export async function start(viewer) {
  const study = pageData("judge-data");
  const screen = new Screen(study, viewer);
  if (study.sign_in_url) document.body.dataset.signIn = study.sign_in_url;

  const end = (/** @type {Ending} */ reply) => {
    screen.end(reply);
    screen.offer("", "Submit", {});
  };
  const left = endingGoneBackTo();
  if (left) return end(left);

  const marking = study.rehearsal[0]?.marking;
  if (study.rehearsal.length) {
    const status = marking ? `One try · pass mark ${marking.pass_mark}%` : "These answers are not stored";
    find("#save-state").textContent = status;
    try {
      await rehearse(screen, study.rehearsal);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      return end({ ending: "stopped", judged: 0, cause: error.message });
    }
  }
  if (!study.next_url) return end({ ending: "previewed", judged: 0, ...study });
  const session = new Session(screen, study);
  if (study.rehearsal.length && !marking) session.outbox.push({ url: study.practised_url, body: {} });
  session.open();
  sendUnsent();
}
