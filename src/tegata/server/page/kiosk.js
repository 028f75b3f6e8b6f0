// A terminal's page: it waits for movement, attends to whoever came, and recovers from whatever goes wrong.

import * as camera from "./camera.js";
import * as change from "./change.js";
import * as claim from "./claim.js";
import { byId, countDown, sleep } from "./dom.js";
import * as greeting from "./greeting.js";
import * as guide from "./guide.js";
import * as sound from "./sound.js";
import { Visit } from "./visit.js";

const TICK_MS = 50;
const RETRY_MS = 2000;
const WORDS = {
  palm: {
    invite: { step: "show", advice: "Show your palm" },
    leave: { step: "leave", advice: "All done. Lower your hand" },
  },
  face: {
    invite: { step: "show", advice: "Look at the camera" },
    leave: { step: "leave", advice: "All done. Please step aside" },
  },
};
const NO_LIFE =
  "This gallery takes cropped or scrambled images, so it cannot check for life, and a kiosk would let a " +
  "picture in. Use a gallery of whole photos, or send the images to the API.";

let running = new AbortController();
let stopCountdown = () => {};

export function open(api, { modality, label, live }, task) {
  close();
  const { signal } = (running = new AbortController());
  byId("place").textContent = label;
  if (!live) return notify("This kiosk cannot be used", NO_LIFE);
  claim.open(task === "verify");
  every(1000, signal, showTime);
  every(RETRY_MS, signal, camera.revive);
  keepAwake(signal);
  addEventListener("pointerup", sound.wake, { signal });
  camera.events.addEventListener("change", () => camera.isLive() && sound.wake(), { signal });
  change.watch(signal);
  serve(api, task, WORDS[modality], signal);
}

export function close() {
  running.abort();
  stopCountdown();
  greeting.clear();
  guide.show();
  claim.open(false);
  notify();
  byId("place").textContent = byId("clock").textContent = "";
}

export function notify(title = "", text = "") {
  byId("notice-title").textContent = title;
  byId("notice-text").textContent = text;
  byId("notice").hidden = !title;
}

export const notifyOutage = ({ code, message }) =>
  notify("Out of service", code === "unreachable" ? "The server does not answer. Trying again…" : message);

async function serve(api, task, words, signal) {
  let [lookedAt, afterNobody] = [0, false];
  for (; !signal.aborted; await sleep(TICK_MS)) {
    const lacksName = task === "verify" && !claim.name();
    if (lacksName) lookedAt = 0;
    if (task === "verify") claim.focus();
    if (!camera.hasPicture()) guide.show({ step: "wait", advice: "Waiting for the camera" });
    else if (lacksName) guide.show({ step: "name", advice: "Enter your name" });
    else if (!change.since(lookedAt)) guide.show(words.invite);
    else {
      guide.show(words.invite);
      try {
        ({ lookedAt, afterNobody } = await attend(api, task, words, signal, afterNobody));
      } catch (error) {
        lookedAt = 0;
        if (error.code) await outlast(error, api, signal); // The camera's errors have none.
      }
    }
  }
}

/** Return when the picture was last dealt with, and whether it moved all along without showing anybody. */
async function attend(api, task, words, signal, afterNobody) {
  const socket = api.live({ task, follow: true, ...(task === "verify" && { person: claim.name() }) });
  const visit = new Visit(socket, words);
  let withdrawn = false;
  const withdraw = () => {
    withdrawn = true;
    socket.close();
  };
  signal.addEventListener("abort", withdraw);
  claim.events.addEventListener("change", withdraw);
  try {
    const outcome = await visit.attempt(afterNobody, claim.prolong);
    if (!outcome?.decision && !outcome?.error) return { lookedAt: visit.takenAt, afterNobody: Boolean(outcome) };
    claim.events.removeEventListener("change", withdraw);
    if (outcome.decision?.match) claim.clear();
    if (outcome.decision?.match || outcome.error?.retryAfter) showWait(outcome.error?.retryAfter ?? 0);
    const name = claim.name();
    const replaced = await visit.conclude(outcome, () => withdrawn || claim.name() !== name);
    if (replaced && name && claim.name() === name) claim.clear();
    return { lookedAt: replaced || claim.name() !== name ? 0 : visit.takenAt };
  } catch (error) {
    if (withdrawn) return { lookedAt: 0 };
    throw error;
  } finally {
    signal.removeEventListener("abort", withdraw);
    claim.events.removeEventListener("change", withdraw);
    socket.close();
    greeting.clear();
  }
}

/** Say that the server is in trouble, until it answers again. */
async function outlast(error, api, signal) {
  notifyOutage(error);
  do await sleep(RETRY_MS);
  while (!signal.aborted && !(await api.session().catch(() => null)));
  if (!signal.aborted) notify();
}

/** An enrolled person still gets in during a wait, so the kiosk goes on watching. */
function showWait(seconds) {
  stopCountdown();
  const stop = countDown(seconds, (left) => {
    byId("wait").textContent = left ? `Too many failed tries. Checks are stricter for ${left} s.` : "";
  });
  stopCountdown = () => {
    stop();
    byId("wait").textContent = "";
  };
}

function showTime() {
  byId("clock").textContent = new Date().toLocaleTimeString([], { hour: "numeric", minute: "2-digit" });
}

/** A browser takes the lock away when the page is hidden, or the battery is low. */
function keepAwake(signal) {
  let lock = null;
  every(RETRY_MS, signal, async () => {
    if (document.hidden || (lock && !lock.released)) return;
    lock = await navigator.wakeLock?.request("screen").catch(() => null);
    if (signal.aborted) lock?.release();
  });
  signal.addEventListener("abort", () => lock?.release());
}

function every(milliseconds, signal, action) {
  const timer = setInterval(action, milliseconds);
  signal.addEventListener("abort", () => clearInterval(timer));
  action();
}
