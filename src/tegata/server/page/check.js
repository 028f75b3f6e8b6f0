// The admin's form: choose a task, use the camera or choose photos, and see the answer.

import * as camera from "./camera.js";
import { byId, sleep } from "./dom.js";
import { enrol } from "./enrolment.js";
import * as result from "./result.js";

const TASKS = {
  verify: { action: "Verify", purpose: (part) => `Check a photo of a ${part} against a name.` },
  identify: { action: "Identify", purpose: (part) => `Find whose ${part} a photo shows.` },
  enroll: {
    action: "Enrol",
    purpose: (part) => `Add ${part === "palm" ? "both palms" : "a face"} to a new or a known name.`,
  },
};
const COUNTDOWN = ["3", "2", "1"];
const CUE_MS = 1000;
const DOUBTS = ["duplicate", "mismatch"]; // Refusals that an admin may overrule.

const form = byId("check");
const person = byId("person");
// It is in the page only for an admin: a kiosk has no way to choose a file.
const files = Object.assign(document.createElement("input"), {
  id: "files",
  type: "file",
  accept: "image/*,.heic,.heif",
  hidden: true,
});
let station = null;
// An AbortController while one is under way. It is marked `sent` once it cannot be cancelled, and `mayBeStored`
// once a cancel may come too late.
let attempt = null;

const task = () => form.elements.task.value;

const isGuided = () => task() === "enroll" && station.live;

/** `onAnswered` is called whenever the gallery may have changed. */
export function open(api, { modality, live }, onAnswered) {
  station = { api, modality, live, onAnswered };
  form.append(files);
  form.reset();
  reset();
  person.focus({ preventScroll: true });
}

/** Begin with enrolment, unless the admin has begun with something else. */
export function preferEnrolment() {
  if (attempt || person.value || task() !== "verify") return;
  form.elements.task.value = "enroll";
  render();
}

export function close() {
  station = null;
  files.remove();
  reset();
}

/** Leave nothing of the last person. */
function reset() {
  person.value = "";
  cancel();
}

function cancel({ announce = false } = {}) {
  if (attempt?.mayBeStored) result.showStopped();
  else if (attempt && announce) result.showCancelled();
  else result.clear();
  attempt?.abort();
  attempt = null;
  byId("countdown").textContent = "";
  render();
}

function render() {
  if (!station) return;
  const { action, purpose } = TASKS[task()];
  const enrolling = task() === "enroll";
  byId("purpose").textContent = purpose(station.modality);
  byId("person-field").hidden = person.disabled = task() === "identify";
  byId("shoot").hidden = !camera.isLive();
  byId("timing").hidden = !camera.isLive() || isGuided();
  byId("shoot").textContent = attempt && !attempt.sent ? "Cancel" : action;
  byId("shoot").classList.toggle("primary", !attempt);
  byId("choose").textContent = enrolling ? "Choose photos…" : "Choose a photo…";
  byId("choose").classList.toggle("primary", !camera.isLive());
  files.multiple = enrolling;
  // Not `disabled`, which would drop the keyboard's focus.
  byId("shoot").setAttribute("aria-disabled", Boolean(attempt?.sent));
  byId("choose").setAttribute("aria-disabled", Boolean(attempt));
  person.readOnly = byId("count-down").disabled = Boolean(attempt); // A change of either would end it.
  for (const choice of form.elements.task) choice.disabled = enrolling && Boolean(attempt); // Its outcome must show.
}

/** Make one attempt. `ask` is given it and the fields, and returns the server's answer. */
async function run(ask, extraFields = {}) {
  const { onAnswered } = station;
  const route = task();
  const fields = route === "identify" ? {} : { person: person.value.trim(), ...extraFields };
  const mine = (attempt = new AbortController());
  result.clear();
  render();
  try {
    const answer = await ask(mine, fields).finally(onAnswered);
    if (attempt !== mine) return;
    if (answer.match !== false) person.value = ""; // The name stays only for another try.
    result.showAnswer(route, answer, fields.person);
  } catch (error) {
    if (attempt !== mine) return;
    const offers = route === "enroll" ? waysOn(error, mine.photos, ask, extraFields) : [];
    const message = error.message.replace(/^Photo (\d+)/, (words, at) => mine.photos?.[at - 1]?.name ?? words);
    result.showError(route, { ...error, message }, offers);
  }
  attempt = null;
  render();
}

/** Return what to offer after a refused enrolment, the safer way first. */
function waysOn({ code, message }, photos, ask, extraFields) {
  const offers = [];
  const named = [...DOUBTS, "unusable_photo"].includes(code) && message.match(/^Photo (\d+)/);
  if (named && photos) {
    const rest = photos.filter((_, at) => at !== named[1] - 1);
    offers.push({ label: "Enrol the rest", action: () => run(sending(rest), extraFields) });
  }
  if (DOUBTS.includes(code)) {
    offers.push({ label: "Enrol anyway", action: () => run(photos ? sending(photos) : ask, { force: true }) });
  }
  return offers;
}

function mark(mine, marks) {
  Object.assign(mine, marks);
  render();
}

const sending = (photos) => (mine, fields) => {
  mark(mine, { sent: true, photos });
  result.showWaiting();
  return station.api.submit(task(), photos, fields);
};

async function useCamera(mine, fields) {
  byId("camera").scrollIntoView({ block: "nearest" });
  if (isGuided()) return enrol(station.api, fields, mine.signal, (marks) => mark(mine, marks));
  for (const cue of byId("count-down").checked ? COUNTDOWN : []) {
    byId("countdown").textContent = cue;
    await sleep(CUE_MS);
    mine.signal.throwIfAborted();
  }
  byId("countdown").textContent = "";
  const photo = await camera.takePhoto();
  mine.signal.throwIfAborted();
  return sending([photo])(mine, fields);
}

function choose() {
  if (attempt || !form.reportValidity()) return;
  files.click();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (attempt?.sent) return;
  if (attempt) cancel({ announce: true });
  else if (camera.isLive()) run(useCamera);
  else choose();
});
byId("shoot").addEventListener("click", (event) => event.detail > 1 && event.preventDefault()); // A double click.
byId("choose").addEventListener("click", choose);
files.addEventListener("change", () => {
  const chosen = [...files.files];
  files.value = ""; // So that the same file can be chosen again.
  if (chosen.length && form.reportValidity()) run(sending(chosen));
});
byId("choices").addEventListener("input", () => cancel());
form.addEventListener("keydown", ({ key, isComposing, keyCode }) => {
  const isForInputMethod = isComposing || keyCode === 229; // Safari tells it by the code alone.
  if (key === "Escape" && !isForInputMethod && !attempt?.sent) reset();
});
camera.events.addEventListener("change", render);
