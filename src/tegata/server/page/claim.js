// The name that a person gives to a kiosk that verifies. It does not stay for the next one.

import { byId } from "./dom.js";

const EXPIRY_MS = 10_000; // Without a key or anybody in view.

const form = byId("claim");
const field = byId("claim-name");
let given = null;
let expiry = 0;

/** Dispatches "change" when a name that was given is altered or withdrawn. */
export const events = new EventTarget();

/** The name, once it has been entered, or null. */
export const name = () => given;

export function open(wanted) {
  form.hidden = !wanted;
  clear();
}

export function clear() {
  clearTimeout(expiry);
  field.value = "";
  give(null);
}

/** Have the keyboard type into the field, wherever the last tap went. */
export function focus() {
  if (document.activeElement === document.body) field.focus();
}

/** Keep the name for a while longer. */
export function prolong() {
  clearTimeout(expiry);
  if (field.value) expiry = setTimeout(clear, EXPIRY_MS);
}

function give(name) {
  const withdrawn = given !== null && name !== given;
  given = name;
  form.classList.toggle("given", name !== null);
  if (withdrawn) events.dispatchEvent(new Event("change"));
}

field.addEventListener("input", () => {
  give(null);
  prolong();
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  give(field.value.trim());
  prolong();
  field.focus();
  field.select(); // The next name, or a badge reader, types over it.
});
