import type { Platform } from "../client-sdk/driver.ts";
import type { Connect } from "../stream/transport.ts";

/** @internal The real clock and timers, with a way to open sockets. */
export const realPlatform = (connect: Connect): Platform => ({
  now: () => performance.now(),
  random: () => Math.random(),
  setTimer(run, delayMs) {
    const timer = setTimeout(run, delayMs);
    return () => clearTimeout(timer);
  },
  connect,
});
