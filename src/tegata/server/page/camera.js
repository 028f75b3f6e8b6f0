// The live picture, and photos taken from it.

import { byId } from "./dom.js";

const SIZE = { width: { ideal: 1280 }, height: { ideal: 960 } };
const JPEG_QUALITY = 0.92;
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
let track = null;
let turn = 0; // Grows with each stop, so that a camera which opens too late is closed again.

/** Dispatches "change" when the picture comes or goes. */
export const events = new EventTarget();

export const isLive = () => frame.classList.contains("live");

/** Open the first camera that meets one of the wishes, or say why there is none. */
export async function start(wishes = [{ facingMode: "user" }]) {
  stop();
  if (!isSecureContext) return fail("insecure");
  const mine = turn;
  byId("camera-state").textContent = "Waiting for the camera. Allow it if the browser asks.";
  try {
    const stream = await openFirst(wishes);
    if (mine === turn) await play(stream);
    else stream.getVideoTracks()[0].stop();
  } catch (error) {
    if (mine === turn) fail(error.name);
  }
}

export function stop() {
  turn += 1;
  track?.stop();
  track = video.srcObject = null;
  byId("retry-camera").hidden = true;
  setLive(false);
}

/** Return the present frame as a JPEG, never mirrored: a mirrored palm is another palm. */
export async function takePhoto() {
  // A stalled video goes on showing its last frame, which may be of the last person.
  if (!isLive() || track.muted || video.paused) throw new Error("The camera gives no picture. Try again.");
  const canvas = new OffscreenCanvas(video.videoWidth, video.videoHeight);
  canvas.getContext("2d").drawImage(video, 0, 0);
  return canvas.convertToBlob({ type: "image/jpeg", quality: JPEG_QUALITY });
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
  byId("switch-camera").hidden = (await cameraIds()).length < 2;
}

/** Turn a phone's view round, past its several lenses. Elsewhere, go on to the next camera. */
async function switchCamera() {
  const { facingMode, deviceId } = track.getSettings();
  const ids = await cameraIds();
  const next = ids[(ids.indexOf(deviceId) + 1) % ids.length];
  const turned = facingMode in OPPOSITE ? [{ facingMode: { exact: OPPOSITE[facingMode] } }] : [];
  await start([...turned, { deviceId: { exact: next } }, { deviceId }]);
  byId("switch-camera").focus();
}

async function cameraIds() {
  const devices = await navigator.mediaDevices.enumerateDevices();
  return devices.filter(({ kind }) => kind === "videoinput").map(({ deviceId }) => deviceId);
}

function fail(cause) {
  stop();
  byId("camera-state").textContent = `${REASONS[cause] ?? REASONS.other}, or choose a photo instead.`;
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
