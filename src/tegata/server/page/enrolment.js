// Guided enrolment: the server watches the camera, and keeps the best frames of each hand or of the face.

import * as camera from "./camera.js";
import { byId, sleep } from "./dom.js";
import * as guide from "./guide.js";

const finish = byId("finish");

/** Return the server's answer, or throw its error. The signal cancels, and then nothing is kept. */
export async function enrol(api, fields, signal) {
  const socket = api.live({ task: "enroll", ...fields });
  let enough = false;
  const end = () => {
    signal.removeEventListener("abort", end);
    socket.close();
    guide.show();
    if (document.activeElement === finish) byId("shoot").focus();
    finish.hidden = true;
  };
  signal.addEventListener("abort", end);
  finish.onclick = () => (enough = true);
  try {
    for (;;) {
      const pause = sleep(camera.FRAME_MS);
      const { guidance, enrolment, error } = await socket.ask(enough ? "finish" : await camera.takeFrame());
      signal.throwIfAborted();
      if (error) throw error;
      if (enrolment) return enrolment;
      guide.show(guidance);
      finish.hidden = !guidance.sides;
      await pause;
    }
  } finally {
    if (!signal.aborted) end();
  }
}
