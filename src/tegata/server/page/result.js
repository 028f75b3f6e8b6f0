// The outcome of an attempt. A decision goes away by itself, so that the next person cannot pass on it.
// Advice and enrolments let nobody in, and stay until the admin goes on.

import { byId, countDown, counted } from "./dom.js";

const DECISION_MS = 8_000;
const REFUSALS = {
  unusable_photo: "Try again",
  duplicate: "Already enrolled",
  mismatch: "Is this the same person?",
  unknown_person: "Unknown name",
};
const UNANSWERED = ["unreachable", "unreadable"];
const MAYBE_STORED = "so the enrolment may have been stored. Look for it under People.";

const box = byId("result");
let expiry = 0;
let stopCountdown = () => {};

const DESCRIBE = {
  enroll: ({ person, samples, added, regions, other_hand: side }) => ({
    tone: "good",
    verdict: "Enrolled",
    subject: person,
    detail: `${counted(added, "sample")} added, ${samples} in all${side ? otherHand(side) : ""}`,
    regions,
  }),
  verify: (answer, person) => ({
    tone: answer.match ? "good" : "bad",
    verdict: answer.match ? "Match" : "No match",
    subject: person,
    ...evidence(answer),
  }),
  identify([answer]) {
    if (answer.person === null) return { tone: "bad", verdict: "No match", ...evidence(answer) };
    return { tone: "good", verdict: "Identified", subject: answer.person, ...evidence(answer) };
  },
};

export const clear = () => show({});

export const showWaiting = () => show({ tone: "waiting", verdict: "Checking…" });

export const showCancelled = () => show({ tone: "waiting", verdict: "Cancelled" });

export const showStopped = () => show({ tone: "advice", verdict: "Stopped", detail: `It was nearly done, ${MAYBE_STORED}` });

export function showAnswer(route, answer, person) {
  show(DESCRIBE[route](answer, person));
  if (route !== "enroll") expiry = setTimeout(clear, DECISION_MS);
}

/** `offers` are ways on, each as a button's `label` and `action`. */
export function showError(route, { code, message, retryAfter }, offers) {
  if (route === "enroll" && UNANSWERED.includes(code)) {
    return show({ tone: "advice", verdict: "No answer", detail: `The server's answer did not arrive, ${MAYBE_STORED}` });
  }
  const detail = message
    .replace("send force=true to enrol", "choose to enrol") // A button does that here.
    .replace(/ Try again in \d+ s\./, ""); // The verdict counts down.
  show({ tone: "advice", verdict: REFUSALS[code] ?? "Not done", detail, offers });
  if (!retryAfter) return;
  stopCountdown = countDown(retryAfter, (left) => {
    byId("verdict").textContent = left ? `Wait ${counted(left, "second")}` : "Try again";
  });
}

/** An empty gallery gives no score. */
function evidence({ score, threshold, others = [], advice, region }) {
  const lines = score == null ? [] : [`Score ${figure(score)}`, `Threshold ${figure(threshold)}`];
  if (others.length) lines.push(`Also matches ${others.join(", ")}`);
  if (advice) lines.push(advice);
  return { detail: lines.join("\n"), regions: [region] };
}

function show({ tone, verdict = "", subject = "", detail = "", regions = [], offers = [] }) {
  clearTimeout(expiry);
  stopCountdown();
  if (tone) box.dataset.tone = tone;
  else delete box.dataset.tone;
  byId("verdict").textContent = verdict;
  byId("subject").textContent = subject;
  byId("detail").textContent = detail;
  byId("regions").replaceChildren(...regions.map(picture));
  if (byId("offers").contains(document.activeElement)) byId("person").focus();
  byId("offers").replaceChildren(...offers.map(button));
  byId("offers").hidden = !offers.length;
  if (tone) box.scrollIntoView({ block: "nearest" });
}

const otherHand = (side) => `\nThis is their first ${side} palm. Nothing can check that it is theirs.`;

const figure = (number) => number.toLocaleString("en", { maximumSignificantDigits: 3 });

const button = ({ label: textContent, action: onclick }) =>
  Object.assign(document.createElement("button"), { type: "button", className: "small", textContent, onclick });

const picture = (src) => Object.assign(new Image(), { src, alt: "The region that was found" });
