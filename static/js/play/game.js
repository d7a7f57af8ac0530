/** The game screen. The Builder has the building controls. The Architect, and both at the end, have the viewer. */

import { Workbench } from "../building/workbench.js";
import { find, pageData, toast } from "../lib/dom.js";
import { GONE } from "../lib/outbox.js";
import { showSaveState } from "../lib/save-state.js";
import { sendUnsent } from "../lib/unsent.js";
import { isMove } from "../viewer/scene.js";
import { stillScene } from "../viewer/still.js";
import { Viewer } from "../viewer/viewer.js";
import { Course } from "./course.js";
import { follow } from "./following.js";
import { Presence } from "./presence.js";
import { Status } from "./status.js";
import { Talk } from "./talk.js";

/** @import { ApiError } from "../lib/api.js" */
/** @import { Match, NewStep, Update } from "./course.js" */

const SHUT_OUT = { outcome: "shut_out", words: "This game has been deleted, or you can no longer open it." };

class Screen {
  /** @type {Match} */
  #match = pageData("match");
  #course = new Course(this.#match, (refused) => this.#hearOutbox(refused));
  #status = new Status(this.#match);
  #presence = new Presence(this.#match.urls.presence, () => this.#bench?.pose);
  #talk = new Talk(
    this.#match,
    (text) => this.#course.send({ kind: "message", text, pose: this.#bench?.pose }),
    () => (this.#bench ? this.#bench.focus() : find("#log").focus()),
  );
  /** @type {Workbench | null} */
  #bench = null;
  /** @type {Viewer | null} */
  #viewer = null;
  /** @type {ApiError | null} */
  #trouble = null;
  #isOver = false;

  start() {
    const { role, arena, roles, update, urls } = this.#match;
    if (role === "builder" && !update.ending) {
      this.#bench = new Workbench(find("#world"), {
        arena,
        roles,
        pose: update.pose,
        onMove: (move) => this.#course.send({ ...move, pose: this.#bench?.pose }),
        onLook: () => this.#presence.moved(),
      });
    } else if (matchMedia("(pointer: fine)").matches) this.#talk.focus();
    this.#take(update);
    sendUnsent();
    follow(urls, this.#course, {
      updated: (update) => this.#take(update),
      // Of two tabs, the one in use says where the Builder looks.
      beat: () => this.#presence.beat(document.hasFocus() || !this.#course.latest.pose),
      troubled: (trouble) => this.#hearTrouble(trouble),
    });
  }

  /** @param {Update} update */
  #take(update) {
    const known = this.#course.steps.length;
    this.#course.take(update);
    const news = this.#course.steps.slice(known).map(({ event }) => event);
    if (this.#match.role === "architect") this.#status.tellMoves(news.filter(isMove), update.pose);
    this.#status.update(update);
    if (update.ending) this.#end(update.ending);
    this.#render();
  }

  /** @param {import("./course.js").Ending} ending */
  #end(ending) {
    if (this.#isOver) return;
    this.#isOver = true;
    this.#bench = null;
    this.#talk.close();
    this.#status.end(ending);
  }

  /** @param {ApiError | null} trouble */
  #hearTrouble(trouble) {
    const isFinal = trouble && !trouble.isPassing;
    if (trouble === this.#trouble) return;
    this.#trouble = isFinal ? null : trouble;
    if (isFinal) this.#end(SHUT_OUT);
    this.#render();
  }

  /** @param {{step: NewStep, reason: string}} [refused] */
  #hearOutbox(refused) {
    if (refused?.reason === GONE) this.#end(SHUT_OUT);
    else if (refused?.step.kind === "message") {
      toast(`Your message was not sent. ${refused.reason}`);
      this.#talk.giveBack(refused.step.text);
    } else if (refused) {
      const words = `Your move was not made. ${refused.reason}`;
      if (this.#bench) this.#bench.refuse(words);
      else toast(words);
    }
    this.#render();
  }

  #render() {
    const { standing, target, latest, messages, outbox } = this.#course;
    const { world, last } = standing;
    if (this.#bench) this.#bench.show(world, { last });
    else {
      this.#viewer ??= new Viewer(find("#world"), { still: true });
      this.#viewer.follow(stillScene(this.#match, world, { last, target, pose: latest.pose }));
    }
    this.#status.noteMessages(this.#talk.show(messages));
    showSaveState(outbox, { trouble: this.#trouble, missing: "" });
  }
}

new Screen().start();
