// Notices when something moves in front of the camera, so that an empty room costs the server nothing.

import * as camera from "./camera.js";

const LOOK_MS = 100;
const MEMORY = 6; // Looks. What has not changed in so many, such as daylight, is no movement.
const [COLUMNS, ROWS] = [32, 24];
const CELL = 4; // Pixels each way that are averaged, which evens out the sensor's noise.
const CONTRAST = 12; // Levels of 255 by which a cell must differ.
const SHARE = 0.01; // Of the cells, that must differ: a hand at arm's length covers ten times as many.

const canvas = Object.assign(document.createElement("canvas"), { width: COLUMNS * CELL, height: ROWS * CELL });
const context = canvas.getContext("2d", { willReadFrequently: true });
let earlier = [];
let changedAt = 0;

/** Tell whether the picture has changed after a time of `performance.now()`. A new picture is a change. */
export const since = (time) => changedAt > time;

/** Keep looking until the signal aborts. */
export function watch(signal) {
  earlier = [];
  const timer = setInterval(look, LOOK_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
}

function look() {
  if (!camera.hasPicture()) return void (earlier = []);
  const cells = readCells();
  if (!earlier.length || differ(cells, earlier[0])) changedAt = performance.now();
  earlier = [...earlier, cells].slice(-MEMORY);
}

function readCells() {
  camera.draw(context);
  const { data } = context.getImageData(0, 0, canvas.width, canvas.height);
  const cells = new Float32Array(COLUMNS * ROWS);
  for (let y = 0, at = 0; y < canvas.height; y += 1) {
    for (let x = 0; x < canvas.width; x += 1, at += 4) {
      cells[Math.floor(y / CELL) * COLUMNS + Math.floor(x / CELL)] += data[at] + data[at + 1] + data[at + 2];
    }
  }
  return cells.map((sum) => sum / (3 * CELL * CELL));
}

/** The median gain is taken out, since a lamp's flicker or the camera's exposure changes all cells alike. */
function differ(now, before) {
  const gain = now.map((level, at) => (level + 1) / (before[at] + 1)).sort()[now.length / 2];
  const changed = now.filter((level, at) => Math.abs(level + 1 - gain * (before[at] + 1)) > CONTRAST);
  return changed.length > SHARE * now.length;
}
