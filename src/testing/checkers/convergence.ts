import type { MakeChecker } from "./checker.ts";

/** Once the faults are over, everyone who has not left is back in the match. */
export const convergence: MakeChecker = (world, report) => ({
  finish() {
    for (const player of world.players) {
      const { name, client, settled } = player;
      if (client?.error)
        report(`${name} closed with ${client.error.code}: ${client.error.message}`);
      else if (!settled) report(`${name} did not catch up with the room.`);
    }
  },
});
