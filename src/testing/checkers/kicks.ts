import type { VirtualPlayer } from "../player.ts";
import type { MakeChecker } from "./checker.ts";

/** Whoever is kicked is gone on the next frame, and a banned user is in no later one. */
export const kicks: MakeChecker = ({ server }, report) => {
  const kicked = new Set<number | null>();
  const banned = new Set<string>();
  const holders = new Map<number, VirtualPlayer>();
  const ban = (userId: string | undefined): void => {
    if (userId !== undefined) banned.add(userId);
  };
  return {
    kicked(request, receipt) {
      kicked.add(receipt.playerId);
      if (request.ban) ban(request.userId ?? holders.get(request.playerId)?.userId);
    },
    committed({ frame, simulation }) {
      const ids = simulation.roster.map(({ player }) => player.id);
      for (const id of ids) {
        const { name, userId = "" } = holders.get(id) ?? {};
        if (kicked.has(id)) report(`Player ${id} was kicked, and is in frame ${frame}.`);
        if (banned.has(userId) && !server.logs.some(({ event }) => event === "ban_dropped")) {
          report(`${name} was banned, and is in frame ${frame}.`);
        }
      }
      for (const kick of simulation.kicks) {
        if (ids.includes(kick.playerId)) kicked.add(kick.playerId);
        if (kick.ban) ban(holders.get(kick.playerId)?.userId);
      }
    },
    started(player, client) {
      client.on("status", (status) => {
        const id = client.playerId;
        if (status === "connected" && id !== null) holders.set(id, player);
      });
    },
  };
};
