// The kiosk's two sounds. Browsers let a page play them while it uses the camera, or after a tap.

const TUNES = { good: [659, 988], bad: [294, 220] }; // Hertz: rising for yes, falling for no.
const NOTE_S = 0.14;
const FADE_S = 0.4;
const VOLUME = 0.3;
const PATIENCE_MS = 500; // A sound that had to wait for a tap would greet the wrong person.

let audio = null;

/** Open the speaker ahead of need. */
export function wake() {
  audio ??= new AudioContext();
  return audio.resume().catch(() => {});
}

export async function play(tone) {
  const asked = performance.now();
  await wake();
  if (performance.now() - asked > PATIENCE_MS) return;
  TUNES[tone].forEach((frequency, place) => {
    const start = audio.currentTime + place * NOTE_S;
    const note = new OscillatorNode(audio, { type: "triangle", frequency });
    const loudness = new GainNode(audio, { gain: 0 });
    loudness.gain.setTargetAtTime(VOLUME, start, 0.005);
    loudness.gain.setTargetAtTime(0, start + NOTE_S / 2, FADE_S / 5);
    note.connect(loudness).connect(audio.destination);
    note.start(start);
    note.stop(start + NOTE_S + FADE_S);
  });
}
