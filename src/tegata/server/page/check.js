// The form: choose a task, take or choose photos, send them and show the answer.

import * as camera from "./camera.js";
import { byId, sleep } from "./dom.js";
import * as result from "./result.js";

const TASKS = {
  verify: { action: "Verify", purpose: (part) => `Check a ${part} against a name.` },
  identify: { action: "Identify", purpose: (part) => `Find whose ${part} it is.` },
  enroll: { action: "Enrol", purpose: (part) => `Add a ${part} to a new or a known name.` },
};
const COUNTDOWN = ["3", "2", "1"];
const BETWEEN_SHOTS = ["Move a little", "Hold still"];
const CUE_MS = 1000;

const form = byId("check");
const person = byId("person");
const files = byId("files");
let station = null;
let attempt = null; // {sent}, while one is under way. Whatever replaces it also cancels it.

const task = () => form.elements.task.value;

export function open(api, { admin, modality, onEnrolled }) {
  station = { api, modality, onEnrolled };
  byId("enrol-task").hidden = !admin;
  form.reset();
  reset();
  person.focus({ preventScroll: true });
}

/** Leave nothing of the last person. */
export function reset() {
  person.value = "";
  cancel();
}

function cancel() {
  attempt = null;
  byId("countdown").textContent = "";
  result.clear();
  render();
}

function render() {
  if (!station) return;
  const { action, purpose } = TASKS[task()];
  const enrolling = task() === "enroll";
  byId("purpose").textContent = purpose(station.modality);
  byId("person-field").hidden = person.disabled = task() === "identify";
  byId("shots-field").hidden = !enrolling;
  byId("timing").hidden = byId("shoot").hidden = !camera.isLive();
  byId("shoot").textContent = attempt && !attempt.sent ? "Cancel" : action;
  byId("choose").textContent = enrolling ? "Choose photos…" : "Choose a photo…";
  byId("choose").classList.toggle("primary", !camera.isLive());
  files.multiple = enrolling;
  // Not `disabled`, which would drop the keyboard's focus.
  byId("shoot").setAttribute("aria-disabled", Boolean(attempt?.sent));
  byId("choose").setAttribute("aria-disabled", Boolean(attempt));
  person.readOnly = Boolean(attempt);
}

/** Make one attempt with the photos that `getPhotos` gives. */
async function run(getPhotos, extraFields = {}) {
  const { api, onEnrolled } = station;
  const route = task();
  const fields = route === "identify" ? {} : { person: person.value.trim(), ...extraFields };
  const mine = (attempt = { sent: false });
  let photos;
  result.clear();
  render();
  try {
    photos = await getPhotos(mine);
    if (attempt !== mine) return;
    mine.sent = true;
    render();
    result.showWaiting();
    const answer = await api.submit(route, photos, fields);
    if (route === "enroll") onEnrolled();
    if (attempt !== mine) return;
    if (answer.match !== false) person.value = ""; // The name stays only for another try.
    result.showAnswer(route, answer, fields.person, reset);
  } catch (error) {
    if (attempt !== mine) return;
    result.showError(error, reset, () => run(() => photos, { force: true }));
  }
  attempt = null;
  render();
}

async function shoot(mine) {
  const shots = task() === "enroll" ? Number(byId("shots").value) : 1;
  const photos = [];
  let cues = byId("count-down").checked ? COUNTDOWN : [];
  byId("viewfinder").scrollIntoView({ block: "nearest" });
  while (photos.length < shots) {
    for (const cue of cues) {
      byId("countdown").textContent = cue;
      await sleep(CUE_MS);
      if (attempt !== mine) return [];
    }
    byId("countdown").textContent = "";
    photos.push(await camera.takePhoto());
    if (attempt !== mine) return [];
    cues = BETWEEN_SHOTS;
  }
  return photos;
}

function choose() {
  if (attempt || !form.reportValidity()) return;
  result.clear(); // Its expiry would take the name away while the user looks for a file.
  files.click();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (attempt?.sent) return;
  if (attempt) cancel();
  else if (camera.isLive()) run(shoot);
  else choose();
});
byId("choose").addEventListener("click", choose);
files.addEventListener("change", () => {
  const chosen = [...files.files];
  files.value = ""; // So that the same file can be chosen again.
  if (chosen.length && form.reportValidity()) run(() => chosen);
});
byId("choices").addEventListener("input", cancel);
form.addEventListener("keydown", ({ key }) => key === "Escape" && !attempt?.sent && reset());
camera.events.addEventListener("change", render);
