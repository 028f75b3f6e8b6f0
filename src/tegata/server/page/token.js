// Where a sign-in is kept. An admin's lasts for the tab, unless they ask to stay. A kiosk's always lasts,
// and is still there after an admin has come and gone.

import { withStorage } from "./dom.js";

const ADMIN = "tegata-token";
const KIOSK = "tegata-kiosk";
const STAMP = "tegata-signed-out"; // Of the last sign-out. A tab's token holds only beside a copy of it.

const tabs = new BroadcastChannel(ADMIN);

const stampIn = (storage) => storage.getItem(STAMP) ?? "";

/** Return the token and the task in a link that ends in #token=..., or null. */
export function fromLink(link) {
  const parts = new URLSearchParams(link.split("#")[1]);
  return parts.has("token") ? { token: parts.get("token"), task: parts.get("task") ?? "identify" } : null;
}

/** The same for the page's own address, out of which they are then taken. */
export function takeFromAddress() {
  const entry = fromLink(location.hash);
  if (entry) history.replaceState(null, "", location.pathname + location.search);
  return entry;
}

/** Have the browser's other tabs sign their admin out: at once, or when a discarded one comes back. */
export function tellOtherTabs() {
  withStorage(() => localStorage.setItem(STAMP, Date.now()));
  tabs.postMessage("signed out");
}

export const onSignOutElsewhere = (action) => tabs.addEventListener("message", action);

/** Return the sign-in that was kept, or null. */
export function recall() {
  return withStorage(() => {
    if (stampIn(sessionStorage) !== stampIn(localStorage)) sessionStorage.removeItem(ADMIN);
    const token = sessionStorage.getItem(ADMIN) ?? localStorage.getItem(ADMIN);
    return token ? { token, task: "identify" } : JSON.parse(localStorage.getItem(KIOSK));
  });
}

export function keepAdmin(token, lasting) {
  withStorage(() => {
    sessionStorage.setItem(STAMP, stampIn(localStorage));
    (lasting ? localStorage : sessionStorage).setItem(ADMIN, token);
  });
}

/** No admin's token is left behind on a kiosk. */
export function keepKiosk(token, task) {
  forgetAdmin();
  withStorage(() => localStorage.setItem(KIOSK, JSON.stringify({ token, task, kiosk: true })));
}

export function forget(token) {
  forgetAdmin();
  if (recall()?.token === token) withStorage(() => localStorage.removeItem(KIOSK));
}

export function forgetAdmin() {
  withStorage(() => [sessionStorage, localStorage].forEach((storage) => storage.removeItem(ADMIN)));
}
