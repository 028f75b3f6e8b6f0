// One person at the kiosk: guide them to a decision, show it, and follow them until they have gone.

import * as camera from "./camera.js";
import * as change from "./change.js";
import { sleep } from "./dom.js";
import * as greeting from "./greeting.js";
import * as guide from "./guide.js";

const SEARCH_MS = 200; // Between frames, while nobody is being guided or greeted.
const IDLE_SEARCH_MS = 600; // The same, where something moves all the time and is nobody.
const GONE_MS = 1200; // Out of view for so long, a person has left. The finder misses single frames.
const SLOW_MS = 1500;
const STRANGER_FRAMES = 3; // In a row. One frame of a hand on its way out may be too blurred to match.
const OUTCOMES = ["too_many_attempts", "unusable_photo"]; // Errors that are about the person.

export class Visit {
  /** When the last frame was taken. */
  takenAt = 0;
  #socket;
  #words;

  /** `words` are the guidance for when nobody is there (`invite`), and for one who is done (`leave`). */
  constructor(socket, words) {
    this.#socket = socket;
    this.#words = words;
  }

  /** Return the server's last answer, whose decision is null if it saw nobody; or null if all is quiet. */
  async attempt(afterNobody, onSeen) {
    let seenAt = null;
    for (let pace = 0; ; ) {
      const answer = await this.#showFrame(pace);
      if (!answer.guidance) return answer;
      if (answer.guidance.present) {
        seenAt = this.takenAt;
        onSeen();
      }
      guide.show(answer.guidance.present ? answer.guidance : this.#words.invite);
      const quiet = seenAt ? this.takenAt - seenAt > GONE_MS : !change.since(this.takenAt - GONE_MS);
      if (quiet) return null;
      pace = seenAt ? camera.FRAME_MS : afterNobody ? IDLE_SEARCH_MS : SEARCH_MS;
    }
  }

  /** Show the outcome to the person whom it is about. Return whether somebody else has stepped up. */
  async conclude(outcome, isWanted) {
    const matched = Boolean(outcome.decision?.match);
    let owed = !greeting.isFresh(this.takenAt); // A late outcome waits for proof that they are still there.
    let [visitor, seenAt, hasLeft] = ["same", this.takenAt, false];
    let [others, doubts] = [0, 0]; // Frames in a row that show somebody else, and that may.
    if (!owed) greeting.show(outcome, this.takenAt);
    for (;;) {
      guide.show(matched && !owed && !hasLeft ? this.#words.leave : this.#words.invite);
      if (!owed && !greeting.isShown()) {
        if (!matched || isWanted() || this.takenAt - seenAt > GONE_MS) return false;
        const isStill = !hasLeft && !others && !change.since(this.takenAt);
        if (isStill && camera.hasPicture() && this.#socket.isOpen) {
          await sleep(SEARCH_MS);
          seenAt = performance.now();
          continue;
        }
      }
      ({ visitor } = await this.#showFrame(greeting.isShown() || others ? camera.FRAME_MS : SEARCH_MS));
      if (visitor !== "nobody" && !(hasLeft && visitor === "unsure")) seenAt = this.takenAt;
      hasLeft = visitor === "nobody" || (hasLeft && visitor !== "same");
      others = visitor === "other" ? others + 1 : 0;
      doubts = others || (hasLeft && visitor === "unsure") ? doubts + 1 : 0;
      if (others >= STRANGER_FRAMES) return true;
      if (doubts >= STRANGER_FRAMES) greeting.clear();
      if (hasLeft) owed = false;
      if (doubts || !greeting.isFresh(this.takenAt)) continue;
      if (owed && visitor === "same") greeting.show(outcome, this.takenAt);
      else greeting.vouch(this.takenAt);
      owed &&= visitor === "unsure" && matched;
    }
  }

  async #showFrame(pace) {
    await sleep(this.takenAt + pace - performance.now());
    this.takenAt = performance.now();
    const frame = await camera.takeFrame();
    const slow = setTimeout(guide.show, SLOW_MS, { step: "wait", advice: "One moment…" });
    const answer = await this.#socket.ask(frame);
    clearTimeout(slow);
    if (answer.error && !OUTCOMES.includes(answer.error.code)) throw answer.error;
    return answer;
  }
}
