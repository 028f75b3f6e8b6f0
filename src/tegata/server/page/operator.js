// The kiosk's menu. It opens only after a long press, so that no visitor's tap reaches it.

import * as camera from "./camera.js";
import { byId } from "./dom.js";

const HOLD_MS = 3000;
const OPEN_MS = 15_000;

const button = byId("operator");
const menu = byId("menu");
let holding = 0;
let closing = 0;

/** Call `action` when the operator signs the kiosk out. */
export const onSignOut = (action) => menu.addEventListener("close", () => menu.returnValue === "out" && action());

function press() {
  release();
  button.classList.add("held");
  holding = setTimeout(open, HOLD_MS);
}

function release() {
  clearTimeout(holding);
  button.classList.remove("held");
}

function open() {
  release();
  byId("menu-camera").hidden = byId("switch-camera").hidden;
  byId("menu-screen").hidden = !document.fullscreenEnabled || Boolean(document.fullscreenElement);
  menu.returnValue = "";
  menu.showModal();
  clearTimeout(closing);
  closing = setTimeout(() => menu.close(), OPEN_MS);
}

button.addEventListener("pointerdown", press);
button.addEventListener("keydown", ({ key, repeat }) => key === " " && !repeat && press());
for (const type of ["pointerup", "pointerleave", "pointercancel", "keyup", "blur"]) {
  button.addEventListener(type, release);
}
byId("menu-camera").addEventListener("click", camera.switchCamera);
byId("menu-screen").addEventListener("click", () => document.documentElement.requestFullscreen());
// A touch screen's own answer to a long press would cancel it.
button.addEventListener("contextmenu", (event) => event.preventDefault());
