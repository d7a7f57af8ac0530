/** Time spent working. A pause counts up to a limit, since reading is work and lunch is not. */

const LONGEST_PAUSE_MS = 30_000;
const DAY_S = 86_400;

/** Returns a function that gives the active seconds since it was last called. */
export function startClock() {
  let last = performance.now();
  let active = 0;
  const tick = () => {
    const now = performance.now();
    active += Math.min(now - last, LONGEST_PAUSE_MS);
    last = now;
  };
  for (const type of ["keydown", "pointerdown", "wheel"])
    addEventListener(type, tick, { capture: true, passive: true });
  return () => {
    tick();
    const seconds = Math.min(Math.round(active / 100) / 10, DAY_S);
    active = 0;
    return seconds;
  };
}
