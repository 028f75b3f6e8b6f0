// The question before something is erased.

import { byId } from "./dom.js";

const dialog = byId("confirm");

export function confirmed(question, person, warning) {
  byId("confirm-title").textContent = question;
  byId("confirm-name").textContent = person;
  byId("confirm-warning").textContent = warning;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      byId("confirm-name").textContent = "";
      resolve(dialog.returnValue === "remove");
    };
  });
}

export const dismiss = () => dialog.close("");
