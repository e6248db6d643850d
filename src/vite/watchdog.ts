// Bun, Deno and Node run the server's files as they are, with no limit on their loops. So a server
// that is stuck is found from outside.
import { connect } from "node:net";

const PROBE_MS = 250;

/**
 * Opens a socket and ends it, which a server answers by closing its own end as soon as its event loop
 * turns. No request is made, so none shows in the server's log. Gives a function that stops it.
 */
export function watchServer(
  address: { host: string; port: number },
  limitMs: number,
  onChange: (isStuck: boolean) => void,
): () => void {
  let probe: ReturnType<typeof connect> | undefined;
  // Counted, and not read from a clock, so that a machine that slept does not look stuck.
  let waitedMs = 0;
  let isStuck = false;
  const report = (now: boolean): void => {
    if (now !== isStuck) onChange(now);
    isStuck = now;
  };
  const timer = setInterval(() => {
    if (probe && !probe.closed) {
      waitedMs += PROBE_MS;
    } else {
      waitedMs = 0;
      probe = connect(address).on("error", () => {});
      probe.resume().end();
    }
    report(waitedMs >= limitMs);
  }, PROBE_MS);
  return () => {
    clearInterval(timer);
    probe?.destroy();
  };
}
