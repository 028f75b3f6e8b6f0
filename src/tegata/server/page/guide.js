// The words and the bar that guide the person at the camera, in the kiosk and in an enrolment.

import { byId } from "./dom.js";

const READING_MS = 500; // Words stay at least so long, however the guidance flickers.

let changedAt = -Infinity;
let pending = 0;

/** Show a server's guidance, or the page's own. Without any, hide the guide. */
export function show({ step = "", advice = "", present = false, progress = 0 } = {}) {
  clearTimeout(pending);
  byId("progress").value = progress;
  byId("camera").classList.toggle("present", present);
  if (advice === byId("advice").textContent) return;
  const write = () => {
    changedAt = present ? performance.now() : -Infinity;
    byId("guide").dataset.step = step;
    byId("advice").textContent = advice;
  };
  const early = changedAt + READING_MS - performance.now();
  if (present && early > 0) pending = setTimeout(write, early);
  else write();
}
