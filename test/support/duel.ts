// Measures how even a duel is. The tests and the benchmark share it.
import { defineGame, input, type TypesOf } from "../../src/sim/index.ts";
import {
  type LinkOptions,
  type PlayerOptions,
  type SimulatedPlayer,
  type SimulateOptions,
  simulate,
  type World,
} from "../../src/testing/index.ts";
import { Trace } from "../../src/testing/links/trace.ts";

export const FRAME_MS = 1000 / 60;
const POLL_MS = 2;
const SETTLE_MS = 10_000;
const GO_EVERY_FRAMES = 30;

/** Each move has a number, and the state has the frame on which each player's latest began. */
export const duelGame = (changes: object = {}) =>
  defineGame({
    name: "even",
    version: 1,
    tickRate: 60,
    maxPlayers: 2,
    input: { move: input.int(0, 30_000, 0) },
    setup: () => ({ moves: [0, 0], frames: [0, 0] }),
    step(state, ctx) {
      for (const { slot, input } of ctx.players) {
        if (input.move <= (state.moves[slot] as number)) continue;
        state.moves[slot] = input.move;
        state.frames[slot] = ctx.frame;
      }
    },
    ...changes,
  });

type Game = ReturnType<typeof duelGame>;
type Types = TypesOf<Game>;

export interface Side {
  /** For each of the other's moves: how many of its frames had passed when it first showed. */
  readonly unseen: number[];
  /** The same between two pages that share a clock, and send straight along both links. */
  readonly direct: number[];
  readonly player: SimulatedPlayer<Types>;
}

export interface DuelOptions extends Pick<SimulateOptions, "room" | "seed"> {
  readonly players: readonly PlayerOptions<Types>[];
  readonly forMs: number;
  /** Runs once the clocks have settled, just before the measuring. */
  before?(world: World<Types>): void;
  /** Whether what shows at this time is left out. */
  skips?(atMs: number): boolean;
}

function oneWay({ trace, rttMs = 0, jitterMs = 0 }: LinkOptions = {}): (atMs: number) => number {
  const recorded = trace === undefined ? undefined : new Trace(trace);
  return (atMs) => ((recorded?.rttAt(atMs) ?? rttMs) + jitterMs) / 2;
}

/** Two players each make three moves a second. `goApartMs` has how far apart their screens reach a frame. */
export async function duel(game: Game, { players, forMs, before, skips, ...options }: DuelOptions) {
  const sides: Side[] = [];
  const goApartMs: number[] = [];
  const links = players.map(({ link }) => oneWay(link));

  function script(world: World<Types>): void {
    for (const own of players) {
      sides.push({ unseen: [], direct: [], player: world.join({ play: false, ...own }) });
      // So that each player's slot is their place in the list.
      while (!sides.at(-1)?.player.joined) world.run(10);
    }
    world.run(SETTLE_MS);
    before?.(world);
    const tracks = sides.map((side, slot) => ({
      ...side,
      slot,
      /** By move: what a direct link would hide of it. */
      made: [0],
      nextMoveMs: 0,
      seen: 0,
      go: Math.floor(side.player.room.predicted.frame / GO_EVERY_FRAMES),
    }));
    const firstGoMs = new Map<number, number>();
    for (const endMs = world.timeMs + forMs; world.timeMs < endMs; world.run(POLL_MS)) {
      const nowMs = world.timeMs;
      for (const own of tracks) {
        const other = tracks[1 - own.slot] as typeof own;
        const { room } = own.player;
        if (nowMs >= own.nextMoveMs) {
          const upMs = links[own.slot]?.(nowMs) as number;
          const pathMs = upMs + (links[other.slot]?.(nowMs + upMs) as number);
          own.made.push(Math.max(0, Math.floor(pathMs / FRAME_MS) - room.stats.inputDelayFrames));
          room.setInput({ move: own.made.length - 1 });
          own.nextMoveMs = nowMs + world.random.int(250, 416);
        }
        const { frame, state } = room.predicted;
        const move = state.moves[other.slot] as number;
        if (move > own.seen) {
          own.seen = move;
          if (!skips?.(nowMs)) {
            own.unseen.push(frame - (state.frames[other.slot] as number));
            own.direct.push(other.made[move] as number);
          }
        }
        const go = Math.floor(frame / GO_EVERY_FRAMES);
        if (go <= own.go) continue;
        own.go = go;
        const firstMs = firstGoMs.get(go);
        if (firstMs === undefined) firstGoMs.set(go, nowMs);
        else if (!skips?.(nowMs)) goApartMs.push(nowMs - firstMs);
      }
    }
  }

  const { problems } = await simulate(game, {
    ...options,
    room: { graceMs: 600_000, ...options.room },
    script,
  });
  return { sides, goApartMs, problems };
}
