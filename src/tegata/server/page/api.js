// The server's routes. Addresses are relative, so a proxy may serve the page under any prefix.

import { ApiError, unreachable } from "./errors.js";
import { Socket } from "./socket.js";

const PATIENCE_MS = 60_000;

/** The calls made under one token. It dispatches "refused" when the server does not know the token. */
export class Api extends EventTarget {
  #token;

  constructor(token) {
    super();
    this.#token = token;
  }

  session = () => this.#call("GET", "session");
  people = () => this.#call("GET", "people");
  // Names go in the query, since a path loses "..".
  person = (person) => this.#call("GET", `person?${new URLSearchParams({ person, crops: true })}`);
  remove = (person, part) => this.#call("DELETE", `people?${new URLSearchParams({ person, ...part })}`);
  rename = (person, name) => this.#call("POST", "rename", asForm({ person, name }));
  events = (query) => this.#call("GET", `events?${new URLSearchParams(query)}`);
  eventsFile = (query) => this.#call("GET", `events?${new URLSearchParams({ ...query, csv: true })}`, null, "blob");
  live = (opening) => new Socket({ token: this.#token, ...opening }, () => this.dispatchEvent(new Event("refused")));

  /** Send photos to "enroll", "verify" or "identify", and ask for the regions found in them. */
  submit(route, photos, fields) {
    const form = asForm({ ...fields, region: true });
    for (const photo of photos) form.append("photo", photo);
    return this.#call("POST", route, form);
  }

  async #call(method, route, body, format = "json") {
    const headers = { Authorization: `Bearer ${encodeURIComponent(this.#token)}` };
    const signal = AbortSignal.timeout(PATIENCE_MS);
    const response = await fetch(`v1/${route}`, { method, headers, body, signal }).catch(() => {
      throw unreachable();
    });
    const answer = await response[response.ok ? format : "json"]().catch(() => null); // A proxy's errors are not JSON.
    if (response.ok && answer) return answer;
    if (response.status === 401) {
      this.dispatchEvent(new Event("refused"));
      throw new ApiError("unauthorized", "This token is wrong or was revoked. Use another.");
    }
    throw new ApiError(
      answer?.error?.code ?? "unreadable",
      answer?.error?.message ?? `The server's answer (HTTP ${response.status}) cannot be read. Try again.`,
      Number(response.headers.get("Retry-After")) || 0,
    );
  }
}

function asForm(fields) {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) form.append(name, value);
  return form;
}
