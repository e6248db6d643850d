// The runtime's own timers, in the shapes that the runner and admission take from a host.

export function setTimer(delayMs: number, run: () => void): () => void {
  const timer = setTimeout(run, delayMs);
  return () => clearTimeout(timer);
}

export const pause = (): Promise<void> => new Promise((resume) => setTimeout(resume));
