// The kiosk's result. It stands only while fresh frames vouch that nobody else has stepped up.

import { byId } from "./dom.js";
import * as sound from "./sound.js";

const FRESH_MS = 1500; // What the server says of an older frame may be about somebody who has left.
const SHOWN_MS = { good: 3000, bad: 2000 };
const LONG_NAME = 24; // Characters.

const box = byId("greeting");
let endsAt = 0;
let lease = 0;

export const isFresh = (takenAt) => performance.now() - takenAt < FRESH_MS;

export const isShown = () => "tone" in box.dataset;

/** Show a decision, or an error that ended the attempt, on the word of a frame taken at that time. */
export function show({ decision, error }, takenAt) {
  const words = describe(decision, error);
  write(words);
  box.dataset.tone = words.tone;
  endsAt = performance.now() + SHOWN_MS[words.tone];
  vouch(takenAt);
  sound.play(words.tone);
}

export function vouch(takenAt) {
  clearTimeout(lease);
  lease = setTimeout(clear, Math.min(endsAt, takenAt + FRESH_MS) - performance.now());
}

export function clear() {
  clearTimeout(lease);
  delete box.dataset.tone;
  write({});
}

function describe(decision, error) {
  if (decision?.match) return { tone: "good", lead: "Hello", main: decision.person, note: "Recorded" };
  const unmatched = decision ? decision.live : error.code === "too_many_attempts";
  if (unmatched) return { tone: "bad", main: "Not recognised", note: decision?.advice || "Please try again" };
  return { tone: "bad", main: "Try again", note: decision ? decision.advice : error.message };
}

function write({ lead = "", main = "", note = "" }) {
  byId("greeting-lead").textContent = lead;
  byId("greeting-main").textContent = main;
  byId("greeting-main").classList.toggle("long", main.length > LONG_NAME);
  byId("greeting-note").textContent = note;
}
