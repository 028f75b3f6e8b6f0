// The live picture, and photos taken from it.

import { byId, withStorage } from "./dom.js";

/** The least time between the frames of a live attempt. */
export const FRAME_MS = 66;

const SIZE = { width: { ideal: 1280 }, height: { ideal: 960 } };
const PHOTO = { side: Infinity, quality: 0.92 };
const FRAME = { side: 960, quality: 0.85 }; // A palm at arm's length still fills its region.
const CHOSEN = "tegata-camera";
const OPPOSITE = { user: "environment", environment: "user" };
const REASONS = {
  insecure: "Browsers offer the camera only over HTTPS or on localhost. Open this page that way",
  ended: "The camera has stopped. Check its connection",
  NotAllowedError: "The camera is blocked for this page. Allow it in the browser's site settings",
  NotFoundError: "No camera was found. Connect one",
  other: "The camera does not start. Close other programs that use it",
};

const frame = byId("camera");
const video = byId("video");
const canvas = document.createElement("canvas");
let track = null;
let opening = false;
let stalled = false;
let turn = 0; // Grows with each stop, so that a camera which opens too late is closed again.

/** Dispatches "change" when the picture comes or goes. */
export const events = new EventTarget();

export const isLive = () => frame.classList.contains("live");

/** A stalled video goes on showing its last frame, which may be of the last person. */
export const hasPicture = () => isLive() && track.readyState === "live" && !track.muted && !video.paused;

/** Open the first camera that meets one of the wishes, or say why there is none. */
export async function start(wishes = usualWishes()) {
  stop();
  if (!isSecureContext) return fail("insecure");
  const mine = turn;
  opening = true;
  byId("camera-state").textContent ||= "Waiting for the camera. Allow it if the browser asks.";
  try {
    const stream = await openFirst(wishes);
    if (mine === turn) await play(stream);
    else stream.getVideoTracks()[0].stop();
  } catch (error) {
    if (mine === turn) fail(error.name);
  }
  if (mine === turn) opening = false;
}

/** Called now and then, it opens a camera that is missing, or has given no picture since the last call. */
export function revive() {
  const wasStalled = stalled;
  stalled = !opening && !document.hidden && !hasPicture();
  if (stalled && (wasStalled || !isLive())) start();
}

export function stop() {
  turn += 1;
  opening = stalled = false;
  track?.stop();
  track = video.srcObject = null;
  byId("retry-camera").hidden = true;
  setLive(false);
}

export const takePhoto = () => take(PHOTO);

export const takeFrame = () => take(FRAME);

/** Fill a canvas with the present picture, as the camera sees it: only the preview is a mirror. */
export function draw(context) {
  context.drawImage(video, 0, 0, context.canvas.width, context.canvas.height);
}

async function take({ side, quality }) {
  const scale = Math.min(1, side / Math.max(video.videoWidth, video.videoHeight));
  canvas.width = Math.round(scale * video.videoWidth);
  canvas.height = Math.round(scale * video.videoHeight);
  if (hasPicture() && canvas.width) {
    draw(canvas.getContext("2d"));
    const jpeg = await new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", quality));
    if (jpeg) return jpeg;
  }
  throw new Error("The camera gives no picture. Try again.");
}

/** The camera that was last switched to, or else the one that faces the user. */
function usualWishes() {
  const chosen = withStorage(() => localStorage.getItem(CHOSEN));
  return [...(chosen ? [{ deviceId: { exact: chosen } }] : []), { facingMode: "user" }];
}

async function openFirst([wish, ...others]) {
  try {
    return await navigator.mediaDevices.getUserMedia({ video: { ...SIZE, ...wish } });
  } catch (error) {
    if (others.length) return openFirst(others);
    throw error;
  }
}

async function play(stream) {
  [track] = stream.getVideoTracks();
  track.addEventListener("ended", () => fail("ended"));
  frame.classList.toggle("mirrored", track.getSettings().facingMode !== "environment");
  video.srcObject = stream;
  await video.play();
  setLive(true);
  byId("camera-state").textContent = "";
  byId("switch-camera").hidden = (await cameraIds()).length < 2;
}

/** Turn a phone's view round, past its several lenses. Elsewhere, go on to the next camera. */
export async function switchCamera() {
  if (!track) return;
  const { facingMode, deviceId } = track.getSettings();
  const ids = await cameraIds();
  const next = ids[(ids.indexOf(deviceId) + 1) % ids.length];
  const turned = facingMode in OPPOSITE ? [{ facingMode: { exact: OPPOSITE[facingMode] } }] : [];
  await start([...turned, { deviceId: { exact: next } }, { deviceId }]);
  withStorage(() => localStorage.setItem(CHOSEN, track.getSettings().deviceId));
  byId("switch-camera").focus();
}

async function cameraIds() {
  const devices = await navigator.mediaDevices.enumerateDevices();
  return devices.filter(({ kind }) => kind === "videoinput").map(({ deviceId }) => deviceId);
}

function fail(cause) {
  stop();
  byId("camera-state").textContent = `${REASONS[cause] ?? REASONS.other}.`;
  byId("retry-camera").hidden = cause === "insecure";
}

function setLive(live) {
  frame.classList.toggle("live", live);
  events.dispatchEvent(new Event("change"));
}

video.addEventListener("resize", () => {
  if (video.videoHeight) frame.style.setProperty("--shape", video.videoWidth / video.videoHeight);
});
// Phones pause the video while another app is in front.
document.addEventListener("visibilitychange", () => isLive() && !document.hidden && video.play());
byId("retry-camera").addEventListener("click", () => start());
byId("switch-camera").addEventListener("click", switchCamera);
byId("other-hand").addEventListener("click", () => frame.classList.toggle("flipped"));
