/** Returns a function that has `run` called at a time, instead of any before. Infinity: never. */
export function deadlineTimer(run: () => void): (atMs: number) => void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  return (atMs) => {
    if (timer !== undefined) clearTimeout(timer);
    // Delays are cut to whole milliseconds, and the clock then reads exactly that much later.
    const delayMs = Math.max(1, Math.ceil(atMs - Date.now()));
    timer = atMs === Infinity ? undefined : setTimeout(run, delayMs);
  };
}
