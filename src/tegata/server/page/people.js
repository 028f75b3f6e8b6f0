// The admin's list of people. All names are searched, but only a batch at a time is put in the page.

import { byId, counted } from "./dom.js";

const BATCH = 50;

const list = byId("people-list");
const search = byId("search");
const dialog = byId("confirm");
let api = null;
let onRemoved = null;
let members = [];
let limit = BATCH;
let turn = 0; // Grows with each request for the list, so that only the last is shown.

/** Show the list that an admin's `Api` gives, or with null, empty it. */
export function open(adminApi, afterRemoval) {
  api = adminApi;
  onRemoved = afterRemoval;
  members = [];
  limit = BATCH;
  dialog.close("");
  list.replaceChildren();
  search.value = byId("people-count").textContent = "";
  refresh();
}

export async function refresh() {
  const mine = ++turn;
  byId("people-error").textContent = "";
  if (!api) return;
  try {
    const answer = await api.people();
    if (mine !== turn) return;
    members = answer.map((member) => ({ ...member, key: searchKey(member.person) }));
    render();
  } catch (error) {
    if (mine === turn) byId("people-error").textContent = error.message;
  }
}

/** Drop case and accents, so that "zoe" finds "Zoë". */
const searchKey = (text) => text.normalize("NFKD").replace(/\p{Mn}/gu, "").toLowerCase();

/** Return the members whose names hold this text. */
export function like(text) {
  const wanted = searchKey(text.trim());
  return members.filter(({ key }) => key.includes(wanted));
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
  const [name, count, button] = item.children;
  name.textContent = person;
  count.textContent = counted(samples, "sample");
  button.setAttribute("aria-label", `Remove ${person}`);
  button.addEventListener("click", () => remove(person));
  return item;
}

async function remove(person) {
  if (!(await confirmed(person))) return;
  const failure = await api.remove(person).then(() => null, (error) => error);
  onRemoved?.();
  await refresh();
  if (failure) byId("people-error").textContent = failure.message;
  byId("people-title").focus(); // The button that had the focus is gone.
}

function confirmed(person) {
  byId("confirm-name").textContent = person;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      byId("confirm-name").textContent = "";
      resolve(dialog.returnValue === "remove");
    };
  });
}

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
