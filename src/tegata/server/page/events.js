// The admin's view of the events: newest first, of everybody or of one person, and as a CSV file.

import { byId } from "./dom.js";

const BATCH = 25;
const REFRESH_MS = 5000;
const TYPING_MS = 250;
const CHANGES = { enroll: "Enrolled", remove: "Removed", rename: "Renamed" };
const MATCHES = { identify: "Identified", verify: "Verified" };

const rows = byId("events-rows");
const filter = byId("events-person");
let api = null;
let limit = BATCH;
let turn = 0; // Grows with each request, so that only the last is shown.
let shown = "";
let typing = 0;

const wanted = () => (filter.value.trim() ? { person: filter.value.trim() } : {});

/** Show the events that an admin's `Api` gives, or with null, empty the view. */
export function open(adminApi) {
  api = adminApi;
  limit = BATCH;
  rows.replaceChildren();
  filter.value = shown = "";
  refresh();
}

export async function refresh() {
  const mine = ++turn;
  if (!api) return;
  try {
    const events = await api.events({ ...wanted(), limit: limit + 1 });
    if (mine !== turn) return;
    byId("events-error").textContent = "";
    render(events.reverse());
  } catch (error) {
    if (mine === turn) byId("events-error").textContent = error.message;
  }
}

function render(events) {
  byId("events-none").textContent = events.length ? "" : wanted().person ? "None under this name" : "None yet";
  byId("events-table").hidden = !events.length;
  byId("older").hidden = events.length <= limit;
  const text = JSON.stringify(events);
  if (text !== shown) rows.replaceChildren(...events.slice(0, limit).map(row)); // It would lose a selection.
  shown = text;
}

function row(event) {
  const item = byId("event").content.firstElementChild.cloneNode(true);
  const [time, person, outcome, terminal] = [...item.children].map((cell) => cell.firstElementChild);
  time.dateTime = event.time;
  time.textContent = new Date(event.time).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });
  person.textContent = event.person ?? "–";
  outcome.textContent = describe(event);
  if (event.match !== null) outcome.dataset.tone = event.match ? "good" : "bad";
  terminal.textContent = event.terminal ?? "Command line";
  return item;
}

function describe({ kind, match, live }) {
  if (kind in CHANGES) return CHANGES[kind];
  if (live === false) return "No sign of life";
  return (match ? (MATCHES[kind] ?? kind) : "No match") + (live ? "" : " (photo)");
}

/** A link cannot carry the token, so the file is fetched first. */
async function download() {
  try {
    const href = URL.createObjectURL(await api.eventsFile(wanted()));
    Object.assign(document.createElement("a"), { href, download: "events.csv" }).click();
    setTimeout(URL.revokeObjectURL, 60_000, href);
  } catch (error) {
    byId("events-error").textContent = error.message;
  }
}

setInterval(() => document.hidden || refresh(), REFRESH_MS);
filter.addEventListener("input", () => {
  limit = BATCH;
  clearTimeout(typing);
  typing = setTimeout(refresh, TYPING_MS);
});
byId("older").addEventListener("click", () => {
  limit *= 2;
  refresh();
});
byId("download").addEventListener("click", download);
