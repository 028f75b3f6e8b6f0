// The outcome of an attempt. It goes away by itself, so that the next person cannot pass on it.

import { byId, countDown, counted } from "./dom.js";

const ANSWER_MS = 8_000;
const ADVICE_MS = 20_000; // Advice takes longer to read, and lets nobody in.
const REFUSALS = {
  unusable_photo: "Try again",
  duplicate: "Already enrolled",
  unknown_person: "Unknown name",
};

const box = byId("result");
let expiry = 0;
let stopCountdown = () => {};

const DESCRIBE = {
  enroll: ({ person, samples, added, regions }) => ({
    tone: "good",
    verdict: "Enrolled",
    subject: person,
    detail: `${counted(added, "sample")} added, ${samples} in all`,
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

export function showAnswer(route, answer, person, onExpiry) {
  show(DESCRIBE[route](answer, person), onExpiry);
}

export function showError({ code, message, retryAfter }, onExpiry, onForce) {
  const detail = message
    .replace("send force=true to enrol", "choose to enrol") // A button does that here.
    .replace(/ Try again in \d+ s\./, ""); // The verdict counts down.
  const verdict = REFUSALS[code] ?? "Not done";
  show({ tone: "advice", verdict, detail, onForce: code === "duplicate" ? onForce : null }, onExpiry, retryAfter);
  if (!retryAfter) return;
  stopCountdown = countDown(retryAfter, (left) => {
    byId("verdict").textContent = left ? `Wait ${counted(left, "second")}` : "Try again";
  });
}

/** An empty gallery gives no score. */
function evidence({ score, threshold, others = [], advice, region }) {
  const lines = score == null ? [] : [`Score ${figure(score)}`, `Threshold ${figure(threshold)}`];
  if (others.length) lines.push(`Also matches ${counted(others.length, "other name")}`);
  if (advice) lines.push(advice);
  return { detail: lines.join("\n"), regions: [region] };
}

function show({ tone, verdict = "", subject = "", detail = "", regions = [], onForce = null }, onExpiry, wait = 0) {
  clearTimeout(expiry);
  stopCountdown();
  if (onExpiry) expiry = setTimeout(onExpiry, 1000 * wait + (tone === "advice" ? ADVICE_MS : ANSWER_MS));
  if (tone) box.dataset.tone = tone;
  else delete box.dataset.tone;
  byId("verdict").textContent = verdict;
  byId("subject").textContent = subject;
  byId("detail").textContent = detail;
  byId("regions").replaceChildren(...regions.map(picture));
  if (document.activeElement === byId("force")) byId("person").focus();
  Object.assign(byId("force"), { hidden: !onForce, onclick: onForce });
  if (tone) box.scrollIntoView({ block: "nearest" });
}

const figure = (number) => number.toLocaleString("en", { maximumSignificantDigits: 3 });

const picture = (src) => Object.assign(new Image(), { src, alt: "The region that was found" });
