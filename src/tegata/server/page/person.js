// One person on the admin's page: their samples, each of which can be removed, and their name.

import { confirmed } from "./confirm.js";
import { byId } from "./dom.js";

const dialog = byId("dossier");
const newName = byId("new-name");
let current = null; // {api, person, onChanged}, while the dialog is open.

/** `onChanged` is called after each attempt to change something. */
export function open(api, person, onChanged) {
  current = { api, person, onChanged };
  empty();
  byId("dossier-name").textContent = newName.value = person;
  dialog.showModal();
  load(current);
}

export const close = () => dialog.close();

async function load(mine) {
  try {
    const { person, samples } = await mine.api.person(mine.person);
    if (mine !== current) return;
    byId("dossier-name").textContent = newName.value = person;
    byId("samples").replaceChildren(...samples.map((sample) => tile(sample, samples.length === 1)));
  } catch (error) {
    if (mine !== current) return;
    if (error.code === "unknown_person") close(); // Their last sample is gone.
    else byId("dossier-error").textContent = error.message;
  }
}

function tile({ id, side, enrolled, usable, crop }, isLast) {
  const item = byId("sample").content.firstElementChild.cloneNode(true);
  const [picture, caption, button] = item.children;
  const day = enrolled && new Date(enrolled).toLocaleDateString([], { dateStyle: "medium" });
  picture.src = crop;
  caption.textContent = [side && `${side} palm`, day, !usable && "not usable"].filter(Boolean).join("\n");
  button.addEventListener("click", async () => {
    const warning = isLast ? "It is their last, so the person is erased with it." : "It is erased for good.";
    if (await confirmed("Remove this sample?", current.person, warning)) {
      change(({ api, person }) => api.remove(person, { sample: id }));
    }
  });
  return item;
}

async function change(action) {
  const mine = current;
  byId("dossier-error").textContent = "";
  try {
    await action(mine);
    await load(mine);
  } catch (error) {
    if (mine === current) byId("dossier-error").textContent = error.message;
  }
  mine.onChanged();
}

function empty() {
  byId("samples").replaceChildren();
  byId("dossier-name").textContent = byId("dossier-error").textContent = newName.value = "";
}

byId("rename").addEventListener("submit", (event) => {
  event.preventDefault();
  change(async (mine) => (mine.person = (await mine.api.rename(mine.person, newName.value.trim())).person));
});
byId("dossier-close").addEventListener("click", close);
dialog.addEventListener("close", () => {
  if (dialog.open) return;
  current = null;
  empty();
});
