// The rules of the example Blobs, without its bots and chat, declared in each way that is measured.

import { stepWorld } from "../../examples/blobs/rules/step.ts";
import {
  addPlayer,
  cellsOf,
  createWorld,
  distance,
  type Point,
  removePlayer,
  type State,
  sightOf,
  TICK_RATE,
} from "../../examples/blobs/rules/world.ts";
import { stateMode } from "../../src/modes/state/index.ts";
import type { Game } from "../../src/sim/game-types.ts";
import * as rollroom from "../../src/sim/index.ts";
import type { Case } from "./cases.ts";

// An older checkout has no `interest`, and a named import of it would not bundle.
const { blend, defineGame, input, interest, lagCompensation, throttle } = { ...rollroom };

type Circle = Point & { radius?: number };

const PRECISION = { x: 0.1, y: 0.1, radius: 0.1, vx: 0.1, vy: 0.1 };

function define(it: Case) {
  return defineGame({
    name: "crowd",
    version: 1,
    tickRate: TICK_RATE,
    maxPlayers: 256,
    input: { aim: throttle(input.angle()), split: input.press() },
    view: blend<State>(
      {
        cells: {
          each: { x: "linear", y: "linear", radius: "linear" },
          owner: ({ owner }) => owner,
        },
      },
      { teleport: 100 },
    ),
    ...(it.compensatesLag && { rewind: lagCompensation({ inputs: ["split"] }) }),
    ...(it.hasInterest && {
      interest: interest<State>({
        around: (state, player) => sightOf(state, player?.id),
        of: { cells: (cell) => cell, food: (pellet) => pellet },
      }),
    }),
    setup: ({ random }) => createWorld(random),
    onJoin: (state, { id }, { random }) => addPlayer(state, id, `Player ${id}`, random),
    onLeave: (state, { id }) => removePlayer(state, id),
    step(state, ctx) {
      const players = it.hasInterest
        ? ctx.players.filter(({ id }) => cellsOf(state, id).some((cell) => !ctx.isCulled(cell)))
        : ctx.players;
      stepWorld(state, players, ctx);
    },
  });
}

function inSight<T extends Circle>(sight: Required<Circle>, all: Map<number, T>) {
  const near = new Map<number, T>();
  for (const [key, it] of all) {
    if (distance(sight, it) <= sight.radius + (it.radius ?? 0)) near.set(key, it);
  }
  return near;
}

function filter(state: State, playerId: number | undefined): State {
  const sight = sightOf(state, playerId);
  return { ...state, cells: inSight(sight, state.cells), food: inSight(sight, state.food) };
}

export const hasInterest = (): boolean => !!interest;

export function gameOf(it: Case): Game {
  const game = define(it);
  if (!it.sendsState) return game as unknown as Game;
  return stateMode(game, {
    visibleTo: (state, player) => (it.hasInterest ? state : filter(state, player?.id)),
    precision: PRECISION,
  }) as unknown as Game;
}
