// The admin's list of people. All names are searched, but only a batch at a time is put in the page.

import { confirmed, dismiss } from "./confirm.js";
import { byId, counted } from "./dom.js";
import * as dossier from "./person.js";

const BATCH = 50;
const SUGGESTIONS = 10;
const ORDER = new Intl.Collator(undefined, { numeric: true });
const PLAIN = { ø: "o", ł: "l", đ: "d", ð: "d", æ: "ae", œ: "oe", ς: "σ" }; // Unicode does not take these apart.

const list = byId("people-list");
const search = byId("search");
let api = null;
let onChanged = null;
let members = [];
let limit = BATCH;
let turn = 0; // Grows with each request for the list, so that only the last is shown.

/** Show the list that an admin's `Api` gives, or with null, empty it. Return whether it is known to be empty. */
export function open(adminApi, afterChange) {
  api = adminApi;
  onChanged = afterChange;
  members = [];
  limit = BATCH;
  dismiss();
  dossier.close();
  byId("names").replaceChildren();
  list.replaceChildren();
  search.value = byId("people-count").textContent = "";
  return refresh();
}

export async function refresh() {
  const mine = ++turn;
  byId("people-error").textContent = "";
  if (!api) return;
  try {
    const answer = await api.people();
    if (mine !== turn) return;
    members = answer.map((member) => ({ ...member, key: searchKey(member.person) }));
    members.sort((one, other) => ORDER.compare(one.person, other.person));
    render();
    return !members.length;
  } catch (error) {
    if (mine === turn) byId("people-error").textContent = error.message;
  }
}

/** Keep bare letters and digits, so that "zoe" finds "Zoë", and "d'angelo" finds "D’Angelo". */
function searchKey(text) {
  const bare = text.normalize("NFKD").toUpperCase().toLowerCase().replace(/[^\p{L}\p{N}]|\p{Lm}/gu, "");
  return bare.replace(/[^a-z0-9]/gu, (letter) => PLAIN[letter] ?? letter);
}

/** Return the members whose names hold each word of this text, in any order. */
function like(text) {
  const words = text.split(/\s+/).map((word) => [word, searchKey(word)]);
  return members.filter(({ person, key }) => words.every(([word, bare]) => (bare ? key : person).includes(bare || word)));
}

/** Offer the enrolled names that suit what is typed into a field. */
function suggest({ target }) {
  const found = target.value.trim() ? like(target.value).slice(0, SUGGESTIONS) : [];
  byId("names").replaceChildren(...found.map(({ person }) => Object.assign(new Option(), { value: person })));
}

function render() {
  const wanted = search.value.trim();
  const found = like(wanted);
  const total = members.length ? `${members.length.toLocaleString("en")} enrolled` : "Nobody is enrolled yet";
  byId("people-count").textContent = wanted ? counted(found.length, "match", "matches") : total;
  list.replaceChildren(...found.slice(0, limit).map(row));
  byId("more").hidden = found.length <= limit;
}

function row({ person, samples }) {
  const item = byId("member").content.firstElementChild.cloneNode(true);
  const [name, show, button] = item.children;
  name.textContent = person;
  show.textContent = counted(samples, "sample");
  show.setAttribute("aria-label", `${show.textContent} of ${person}: show or rename`);
  show.addEventListener("click", () => dossier.open(api, person, () => [refresh(), onChanged?.()]));
  button.setAttribute("aria-label", `Remove ${person}`);
  button.addEventListener("click", () => remove(person));
  return item;
}

async function remove(person) {
  const warning = "Their samples and events are erased for good. They can enrol again.";
  if (!(await confirmed("Remove this person?", person, warning))) return;
  const failure = await api.remove(person).then(() => null, (error) => error);
  onChanged?.();
  await refresh();
  if (failure) byId("people-error").textContent = failure.message;
  byId("people-title").focus(); // The button that had the focus is gone.
}

for (const field of document.querySelectorAll("[list=names]")) field.addEventListener("input", suggest);
document.addEventListener("visibilitychange", () => document.hidden || refresh()); // Others enrol too.
search.addEventListener("input", () => {
  limit = BATCH;
  render();
});
byId("more").addEventListener("click", () => {
  limit += BATCH;
  render();
  list.children[limit - BATCH].querySelector("button").focus();
});
