// Where a sign-in is kept. An admin's lasts for the tab, unless they ask to stay. A kiosk's always lasts,
// and is still there after an admin has come and gone.

import { withStorage } from "./dom.js";

const ADMIN = "tegata-token";
const KIOSK = "tegata-kiosk";

/** Return the token and task of a link that ends in #token=..., and take them out of the address bar. */
export function takeFromAddress() {
  const link = new URLSearchParams(location.hash.slice(1));
  if (!link.has("token")) return null;
  history.replaceState(null, "", location.pathname + location.search);
  return { token: link.get("token"), task: link.get("task") ?? "identify" };
}

/** Return the sign-in that was kept, or null. */
export function recall() {
  return withStorage(() => {
    const token = sessionStorage.getItem(ADMIN) ?? localStorage.getItem(ADMIN);
    return token ? { token, task: "identify" } : JSON.parse(localStorage.getItem(KIOSK));
  });
}

export function keepAdmin(token, lasting) {
  forgetAdmin();
  withStorage(() => (lasting ? localStorage : sessionStorage).setItem(ADMIN, token));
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

function forgetAdmin() {
  withStorage(() => [sessionStorage, localStorage].forEach((storage) => storage.removeItem(ADMIN)));
}
