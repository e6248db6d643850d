// The runtime's own clock and timers, in the shapes that the rest takes from a host or a page.

export function setTimer(delayMs: number, run: () => void): () => void {
  const timer = setTimeout(run, delayMs);
  return () => clearTimeout(timer);
}

export const pause = (ms?: number): Promise<void> => new Promise((wake) => setTimeout(wake, ms));

export const realClock = {
  now: (): number => performance.now(),
  setTimer: (run: () => void, delayMs: number): (() => void) => setTimer(delayMs, run),
};
