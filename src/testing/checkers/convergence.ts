import type { LogEntry } from "../../server/log/entries.ts";
import type { VirtualPlayer } from "../player.ts";
import type { MakeChecker, Observed } from "./checker.ts";

const STACK_FRAMES = 3;

/** Only the room's log has the place of a throw and, in state mode, its text. */
function lastThrow(logs: readonly LogEntry[]): string | undefined {
  const entry = logs.findLast(({ event }) => event === "game_error");
  const frames = `${entry?.stack}`.match(/^\s+at .*/gm)?.slice(0, STACK_FRAMES) ?? [];
  return entry && [entry.message, ...frames].join("\n");
}

/** Whether the room closed the player's page on purpose. */
function wasSentAway({ server, players }: Observed, player: VirtualPlayer): boolean {
  const { client, userId, joined } = player;
  const logged = (event: string, playerId?: unknown): boolean =>
    server.logs.some((it) => it.event === event && (!playerId || it.playerId === playerId));
  const hasOtherDevice = !!userId && players.some((it) => it !== player && it.userId === userId);
  switch (client?.error?.code) {
    case "kicked":
    case "banned":
      return logged("kicked");
    case "rate_limited":
      return logged("command_rejected", client.playerId);
    case "game_error":
      return !joined && logged("join_rejected") && !logged("game_error");
    // Only the game's own listing closes a simulated room.
    case "room_closed":
      return !joined;
    case "seat_replaced":
      return hasOtherDevice;
    // The other device took the seat while this one was offline, and has since given it up.
    case "seat_expired":
      return hasOtherDevice && logged("left", client.playerId);
    default:
      return false;
  }
}

/** Once the faults are over, everyone who has not left is back in the match. */
export const convergence: MakeChecker = (world, report) => ({
  finish() {
    for (const player of world.players) {
      const { name, client, settled } = player;
      // A room with `idleMs` is meant to send away pages that do nothing.
      if (player.tabClosed || client?.error?.code === "idle" || wasSentAway(world, player))
        continue;
      if (client?.error) {
        const { code, message } = client.error;
        const thrown = code === "game_error" ? lastThrow(world.server.logs) : undefined;
        report(`${name} closed with ${code}: ${thrown ?? message}`);
      } else if (!settled) report(`${name} did not catch up with the room.`);
    }
  },
});
