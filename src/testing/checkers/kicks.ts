import { holderOf, type MakeChecker } from "./checker.ts";

/** Whoever is kicked is gone on the next frame, and a banned user is in no later one. */
export const kicks: MakeChecker = (world, report) => {
  const { server } = world;
  const kicked = new Set<number | null>();
  const banned = new Set<string>();
  const ban = (userId: string | undefined): void => {
    if (userId !== undefined) banned.add(userId);
  };
  return {
    kicked(request, receipt) {
      kicked.add(receipt.playerId);
      if (request.ban) ban(request.userId ?? holderOf(world, request.playerId)?.userId);
    },
    committed({ frame, simulation }) {
      if (!(kicked.size || banned.size || simulation.kicks.length)) return;
      const ids = simulation.roster.map(({ player }) => player.id);
      for (const id of ids) {
        const { name, userId = "" } = holderOf(world, id) ?? {};
        if (kicked.has(id)) report(`Player ${id} was kicked, and is in frame ${frame}.`);
        if (banned.has(userId) && !server.logs.some(({ event }) => event === "ban_dropped")) {
          report(`${name} was banned, and is in frame ${frame}.`);
        }
      }
      for (const kick of simulation.kicks) {
        if (ids.includes(kick.playerId)) kicked.add(kick.playerId);
        if (kick.ban) ban(holderOf(world, kick.playerId)?.userId);
      }
    },
  };
};
