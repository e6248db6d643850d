import type { VirtualPlayer } from "../player.ts";
import type { MakeChecker } from "./checker.ts";

/** Whoever is kicked is gone on the next frame, and a banned user never gets a seat again. */
export const kicks: MakeChecker = (world, report) => {
  const kicked = new Set<number | null>();
  /** For each banned user or player, the highest id that had joined by then. */
  const bans = new Map<string | number, number>();
  const holders = new Map<number, VirtualPlayer>();
  let lastId = 0;
  const ban = (who: string | number): void => void bans.set(who, bans.get(who) ?? lastId);
  return {
    kicked({ playerId, userId, ban: banned }, receipt) {
      kicked.add(receipt.playerId);
      if (banned) ban(userId ?? playerId);
    },
    committed({ frame, simulation }) {
      const people = simulation.roster.filter(({ player }) => !player.bot);
      for (const { player } of people) {
        lastId = Math.max(lastId, player.id);
        if (kicked.has(player.id))
          report(`Player ${player.id} was kicked, and is in frame ${frame}.`);
      }
      for (const { playerId, ban: banned } of simulation.kicks) {
        if (people.some(({ player }) => player.id === playerId)) kicked.add(playerId);
        if (banned && playerId <= lastId) ban(playerId);
      }
    },
    started(player, client) {
      client.on("status", (status) => {
        if (status === "connected" && client.playerId !== null)
          holders.set(client.playerId, player);
      });
    },
    finish() {
      if (world.server.logs.some(({ event }) => event === "ban_dropped")) return;
      for (const [who, bannedAfterId] of bans) {
        const user = typeof who === "string" ? who : holders.get(who)?.userId;
        for (const [id, { name, userId }] of holders) {
          if (user && userId === user && id > bannedAfterId) {
            report(`${name} was banned, and joined again as player ${id}.`);
          }
        }
      }
    },
  };
};
