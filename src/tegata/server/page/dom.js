// What the other modules share. Text enters the page only as textContent or as an attribute, never as markup.

export const byId = (id) => document.getElementById(id);

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Write "1 sample" or "2,000 samples". */
export function counted(number, one, many = `${one}s`) {
  return `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
}

/** Call `show` with the seconds that are left, down to 0. Return a function that stops it. */
export function countDown(seconds, show) {
  const end = performance.now() + 1000 * seconds;
  const tick = () => {
    const left = Math.max(0, Math.round((end - performance.now()) / 1000));
    if (!left) clearInterval(timer);
    show(left);
  };
  const timer = setInterval(tick, 1000);
  tick();
  return () => clearInterval(timer);
}

/** A browser that blocks cookies also blocks storage. What was to be kept then lasts until the page is left. */
export function withStorage(action) {
  try {
    return action();
  } catch {
    return null;
  }
}
