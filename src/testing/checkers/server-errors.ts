import type { MakeChecker } from "./checker.ts";

/** The runner logs what it cannot handle and lets players reconnect, which would hide a bug. */
export const serverErrors: MakeChecker = (world, report) => ({
  finish() {
    for (const { event, message, stack } of world.server.logs) {
      if (event === "server_error") report(`The server failed: ${stack ?? message}`);
    }
  },
});
