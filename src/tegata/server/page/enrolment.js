// Guided enrolment: the server watches the camera, and keeps the best frames of each hand or of the face.

import * as camera from "./camera.js";
import { byId, sleep } from "./dom.js";
import * as guide from "./guide.js";

const NEARLY_DONE = 0.5; // Of the progress: one hand of two, or half the frames of a face.

const finish = byId("finish");

/**
 * Return the server's answer, or throw its error. The signal cancels, but a frame that is on its way may be the last
 * that the server needs. So its answer is awaited, and `mark` is told when that is near, and when all is sent.
 */
export async function enrol(api, fields, signal, mark) {
  const socket = api.live({ task: "enroll", ...fields });
  let enough = false;
  const end = () => {
    signal.removeEventListener("abort", end);
    guide.show();
    if (document.activeElement === finish) byId("shoot").focus();
    finish.hidden = true;
  };
  signal.addEventListener("abort", end);
  finish.onclick = () => {
    enough = true;
    mark({ sent: true });
  };
  try {
    for (;;) {
      const pause = sleep(camera.FRAME_MS);
      const message = enough ? "finish" : await camera.takeFrame();
      signal.throwIfAborted();
      const { guidance, enrolment, error } = await socket.ask(message);
      signal.throwIfAborted();
      if (error) throw error;
      if (enrolment) return enrolment;
      guide.show(guidance);
      finish.hidden = !guidance.sides;
      mark({ mayBeStored: guidance.progress >= NEARLY_DONE });
      await pause;
    }
  } finally {
    socket.close();
    if (!signal.aborted) end();
  }
}
