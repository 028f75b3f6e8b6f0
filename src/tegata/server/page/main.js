// Signing in and out. The server enforces the roles; the page only leaves out what it would refuse.

import { Api } from "./api.js";
import * as camera from "./camera.js";
import * as check from "./check.js";
import { byId, sleep } from "./dom.js";
import * as people from "./people.js";
import * as tokens from "./token.js";

const RETRY_MS = 5000;

let latest = null; // The Api of the last sign-in. Answers to earlier ones are dropped.

/** Open the station. While the server is away, keep trying: a kiosk may start before it. */
async function signIn(token, { onAccepted, onRefused }) {
  const api = (latest = new Api(token));
  while (api === latest) {
    try {
      const session = await api.session();
      if (api !== latest) return;
      onAccepted?.();
      return openStation(api, session);
    } catch (error) {
      if (api !== latest) return;
      showSignIn(error.message);
      if (error.code === "unauthorized") return onRefused?.();
      await sleep(RETRY_MS);
    }
  }
}

function signInAnew(token, lasting) {
  byId("token").value = "";
  signIn(token, { onAccepted: () => tokens.keep(token, lasting) });
}

function signOut(reason) {
  latest = null;
  tokens.forget();
  showSignIn(reason);
}

function openStation(api, { role, modality }) {
  const admin = role === "admin";
  api.addEventListener("refused", () => api === latest && signOut("This token was revoked. Use another."));
  document.body.dataset.modality = modality;
  byId("role").textContent = admin ? "Admin" : "Terminal";
  showStation(true);
  people.open(admin ? api : null);
  check.open(api, { admin, modality, onEnrolled: people.refresh });
  camera.start();
}

function showSignIn(reason) {
  camera.stop();
  check.reset();
  people.open(null);
  showStation(false);
  byId("sign-in-error").textContent = reason;
  byId("token").focus();
}

function showStation(shown) {
  byId("station").hidden = byId("account").hidden = !shown;
  byId("sign-in").hidden = shown;
}

/** Sign in with the token in the address, and return whether there was one. */
function followLink() {
  const token = tokens.takeFromAddress();
  if (token) signInAnew(token, false);
  return Boolean(token);
}

byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  signInAnew(byId("token").value.trim(), byId("remember").checked);
});
byId("sign-out").addEventListener("click", () => signOut(""));
addEventListener("hashchange", followLink);

if (!followLink()) {
  const kept = tokens.recall();
  if (kept) signIn(kept, { onRefused: tokens.forget });
  else showSignIn("");
}
