// Signing in and out. The server enforces the roles; the page only leaves out what it would refuse.

import { Api } from "./api.js";
import * as camera from "./camera.js";
import * as check from "./check.js";
import { byId, sleep } from "./dom.js";
import * as events from "./events.js";
import * as kiosk from "./kiosk.js";
import * as operator from "./operator.js";
import * as people from "./people.js";
import * as tokens from "./token.js";

const RETRY_MS = 2000;
const TASKS = ["identify", "verify"];

let latest = null; // The last sign-in. Answers to earlier ones are dropped.

/** While the server is away, keep trying: a kiosk may start before it. */
async function signIn(entry, { kept = false, lasting = false } = {}) {
  const { token, task } = (latest = entry);
  const api = new Api(token);
  byId("token").value = "";
  if (!kept) tokens.forgetAdmin(); // Or a reload after a refusal would open the admin's page again.
  if (!TASKS.includes(task)) return showSignIn("The link's task is unknown. Write task=verify, or leave it out.");
  while (entry === latest) {
    try {
      const session = await api.session();
      if (entry !== latest) return;
      api.addEventListener("refused", () => entry === latest && signOut("This token was revoked. Use another."));
      entry.kiosk = session.role !== "admin";
      if (entry.kiosk) tokens.keepKiosk(token, task);
      else if (!kept) tokens.keepAdmin(token, lasting);
      return openStation(api, session, task);
    } catch (error) {
      if (entry !== latest) return;
      if (error.code === "unauthorized") return kept ? signOut(error.message) : showSignIn(error.message);
      if (entry.kiosk) {
        showView("kiosk");
        kiosk.notifyOutage(error);
      } else showSignIn(error.message);
      await sleep(RETRY_MS);
    }
  }
}

function signOut(reason) {
  tokens.forget(latest.token);
  latest = null;
  showSignIn(reason);
}

function openStation(api, session, task) {
  document.body.dataset.modality = session.modality;
  showView(session.role === "admin" ? "admin" : "kiosk");
  if (session.role !== "admin") return kiosk.open(api, session, task);
  people.open(api, events.refresh).then((isEmpty) => isEmpty && check.preferEnrolment());
  events.open(api);
  check.open(api, session, () => [people.refresh(), events.refresh()]);
  camera.start();
}

function showSignIn(reason) {
  showView("sign-in");
  byId("sign-in-error").textContent = reason;
  byId("token").focus();
}

/** Leave nothing of the last view. */
function showView(view) {
  kiosk.close();
  check.close();
  people.open(null);
  events.open(null);
  camera.stop();
  document.body.dataset.view = view;
}

/** Sign in with the token in the address, and return whether there was one. */
function followLink() {
  const entry = tokens.takeFromAddress();
  if (entry) signIn(entry);
  return Boolean(entry);
}

byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  const text = byId("token").value.trim();
  signIn(tokens.fromLink(text) ?? { token: text, task: "identify" }, { lasting: byId("remember").checked });
});
byId("sign-out").addEventListener("click", () => {
  signOut("");
  tokens.tellOtherTabs();
});
tokens.onSignOutElsewhere(() => {
  if (!latest || latest.kiosk) return;
  latest = null; // It may still be trying. Should its token be the kiosk's, that stays.
  tokens.forgetAdmin();
  showSignIn("You signed out in another tab.");
});
operator.onSignOut(() => signOut(""));
addEventListener("hashchange", followLink);

if (!followLink()) {
  const entry = tokens.recall();
  if (entry) signIn(entry, { kept: true });
  else showSignIn("");
}
