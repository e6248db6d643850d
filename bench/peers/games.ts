import { anyGame } from "../../src/sim/game.ts";
import { defineGame, type Game, input, slab, table } from "../../src/sim/index.ts";
import {
  makeEntities,
  makePlayers,
  moveObject,
  moveRow,
  PLAYERS,
  type Point,
  stepColumns,
  stepObjects,
  TICK_RATE,
} from "./workload.ts";

const RULES = {
  name: "workload",
  version: 1,
  tickRate: TICK_RATE,
  maxPlayers: PLAYERS,
  input: { direction: input.int(0, 3) },
};

export function slabGame(count: number): Game {
  const store = slab({
    players: table(PLAYERS, { x: "f32", y: "f32" }),
    entities: table(count, { x: "f32", y: "f32", vx: "f32", vy: "f32", hp: "u8" }),
  });
  const game = defineGame({
    ...RULES,
    store,
    setup() {
      const state = store.create();
      for (const player of makePlayers()) state.players.spawn(player);
      for (const entity of makeEntities(count)) state.entities.spawn(entity);
      return state;
    },
    step({ players, entities }, ctx) {
      for (const { slot, input } of ctx.players) moveRow(players.columns, slot, input.direction);
      stepColumns(entities.columns, entities.count, players.columns);
    },
  });
  return anyGame(game);
}

export function plainGame(count: number): Game {
  const game = defineGame({
    ...RULES,
    setup: () => ({ players: makePlayers(), entities: makeEntities(count) }),
    step({ players, entities }, ctx) {
      for (const { slot, input } of ctx.players) {
        moveObject(players[slot] as Point, input.direction);
      }
      stepObjects(entities, players);
    },
  });
  return anyGame(game);
}
