import { type Access, createWorker } from "rollroom/cloudflare";
import game, { tidyName } from "./game.ts";
import { type Database, ratingOf, recordWin } from "./ratings.ts";

interface Env {
  readonly RATINGS: Database;
}

async function sha256(text: string): Promise<string> {
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
  return btoa(String.fromCharCode(...new Uint8Array(digest)));
}

export const { app, Room } = createWorker(game, {
  queues: { rated: { size: 2, ratingWindow: { start: 100, perSecond: 50, max: 2000 } } },
  idleMs: 5 * 60_000,

  // In place of accounts, a token is a secret that the browser made up, a space, and a name.
  async authorize({ action, token = "", env }: Access<Env>) {
    const [, secret, typed] = /^(\S{16,64}) (.*)$/s.exec(token) ?? [];
    if (!secret || !["match", "join", "create"].includes(action)) return false;
    const name = tidyName(typed);
    const userId = await sha256(`${secret} ${name.toLowerCase()}`);
    const rating = await ratingOf(env.RATINGS, userId);
    return { userId, rating, data: { name, rating } };
  },

  // Only the queue's matches count. An invitation or a rematch has no `queue`, and is a friendly.
  async onEnd({ queue, key, result, players }, env) {
    const winner = players.find(({ id }) => id === result.winnerId)?.userId;
    const loser = players.find(({ id }) => id !== result.winnerId)?.userId;
    if (queue && winner && loser) await recordWin(env.RATINGS, key, winner, loser);
  },
});
export default app;
