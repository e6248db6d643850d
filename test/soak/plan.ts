import { content } from "./features/content.ts";
import { duels } from "./features/duels.ts";
import { interest } from "./features/interest.ts";
import { largeRoom } from "./features/large-room.ts";
import { messages } from "./features/messages.ts";
import { netcode } from "./features/netcode.ts";
import { people } from "./features/people.ts";
import { sleep } from "./features/sleep.ts";
import { Dice } from "./values.ts";

/**
 * Each entry is `[share, make]`, and that share of the seeds has it. `make` gets the plan with
 * `dice` of its own, `report(problem)`, `same(what, got, wanted)`, `sometime(world, run)`, and the
 * helpers in run.ts. It returns any of:
 *
 * - `rules`, `room`, `options`: fields of the game, of its room options, and of `simulate`'s.
 * - `commands`, `events`: `{ name(state, data, ctx) }`. `effects`: as a game declares them.
 * - `setup(state, ctx)`, `onJoin`, `onLeave`, `step`: run after the game's own.
 * - `wrap(game)`: another game in its place. `extraSeats`: added to its `maxPlayers`.
 * - `player(index)`: a player's options. `opened(room)`, `play(room, dice)`: what their page does.
 * - `holdsStill()`: whether all players do nothing for now.
 * - `before(world)`, `after(world)`: around the time of the faults. `check(result)`: at the end.
 */
export const FEATURES = {
  // First, so that its players have left when the others' `after` lets hours pass.
  ...largeRoom,
  ...netcode,
  ...people,
  ...content,
  ...messages,
  ...sleep,
  ...interest,
  ...duels,
};

/** These shape the whole run, and so have a share and nothing to make. */
const SHAPES = { crowd: 0.06, megabytes: 0.03, freshModules: 0.05 };

export const SHARES = {
  ...SHAPES,
  ...Object.fromEntries(Object.entries(FEATURES).map(([name, [share]]) => [name, share])),
};

/** `npm run test:long` runs the seeds from 1 to this. */
export const QUICK_SEEDS = 60;

/** What a seed's match has. Each feature is drawn apart, so a new one leaves the others as they were. */
export function planOf(seed) {
  const has = Object.fromEntries(
    Object.entries(SHARES).map(([name, share]) => [
      name,
      new Dice(`${name}?${seed}`).chance(share),
    ]),
  );
  const dice = new Dice(`plan/${seed}`);
  const crowd = () => (dice.chance(0.05) ? 64 : Math.floor(5 * 13 ** (dice.next() * dice.next())));
  const playerCount = has.crowd ? crowd() : dice.int(1, has.megabytes ? 2 : 4);
  // Every frame hashes the state once for each player, so what is large is also short and slow.
  const isLarge = has.crowd || has.megabytes;
  const largest = has.crowd ? 1 << 20 : dice.chance(0.04) ? Infinity : (4 << 20) + 64;
  return {
    seed,
    has,
    playerCount,
    ceilingBytes: has.megabytes ? largest : dice.pick([140, 300, 1100, 4200, 4200, 100_000]),
    tickRate: isLarge ? 10 : dice.pick([10, 10, 15, 15, 30, 30, 60]),
    durationMs: isLarge || has.freshModules ? 3000 : dice.pick([3000, 4000, 6000, 12_000]),
  };
}
