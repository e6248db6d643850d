import { defineGame, input } from "../../src/sim/index.ts";

/** Notes who joined on which frame, and does as its players say. */
export const lobbyGame = (changes = {}) =>
  defineGame({
    name: "lobby",
    version: 1,
    tickRate: 10,
    maxPlayers: 4,
    input: { x: input.axis() },
    commands: { list: (listing) => listing, end: (result) => result },
    playerData(data) {
      if (typeof (data.name ?? "") !== "string") throw new Error("a name is text");
      return data;
    },
    setup: ({ payload }) => ({ payload, joins: [], leaves: [] }),
    onJoin(state, { id, party, data }, { frame }) {
      state.joins.push({ id, party, name: data.name, frame });
    },
    onLeave(state, { id }) {
      state.leaves.push(id);
    },
    onCommand(_, __, { name, data }, ctx) {
      if (name === "list") ctx.setListing(data);
      else ctx.end(data);
    },
    step() {},
    ...changes,
  });

export const QUEUES = {
  casual: { payload: { map: "docks" } },
  split: { byRegion: true },
  pairs: { size: 2 },
  squads: { size: 4 },
  ranked: { size: 2, ratingWindow: { start: 100, perSecond: 25 } },
};

/** A token is the query of what to answer, such as "user=ann&rating=1200" or "deny=list". */
export function authorizeByToken({ action, token }) {
  const { user, rating, deny, name } = Object.fromEntries(new URLSearchParams(token));
  if (action === deny) return { refuse: `No ${action} for you.` };
  return { userId: user, rating: rating && Number(rating), data: name && { name } };
}
