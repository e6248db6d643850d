// State mode at Colyseus's send rate, and with its 32-bit floats.

import { StateClient } from "../../../src/modes/state/client.ts";
import { type StateModeRules, stateMode } from "../../../src/modes/state/index.ts";
import type { StateMode } from "../../../src/modes/state/mode.ts";
import type { CommittedFrame } from "../../../src/protocol/record-codec.ts";
import type { Game, GameTypes } from "../../../src/sim/game-types.ts";
import type { Table } from "../../../src/sim/index.ts";
import type { Netcode } from "../contender.ts";
import { plainGame, slabGame } from "../games.ts";
import { makeEntities, makePlayers, type Point, sees } from "../workload.ts";
import { rollroom } from "./rollroom-sockets.ts";

/** Acknowledges updates without decoding them, as Colyseus's idle clients do not decode either. */
class IdleClient extends StateClient {
  override commit(frame: CommittedFrame, position: number): void {
    super.commit({ ...frame, update: undefined }, position);
  }
}

function inStateMode(
  gameOf: (entities: number) => Game,
  visibleTo: StateModeRules<GameTypes>["visibleTo"],
): Netcode {
  return rollroom(
    (entities, idle) => {
      const game = stateMode(gameOf(entities), { visibleTo, precision: "f32" });
      const mode: StateMode = {
        ...(game.mode as StateMode),
        createClient: (parts) => new IdleClient(parts, "f32"),
      };
      return idle ? { ...game, mode } : game;
    },
    { sendRateHz: 20 },
  );
}

export const slab = inStateMode(slabGame, (state) => state);
export const plain = inStateMode(plainGame, (state) => state);

interface Slab {
  readonly players: Table<{ x: "f32" }>;
  readonly entities: Table<{ x: "f32" }>;
}

export const filteredSlab = inStateMode(slabGame, (_, player, copy) => {
  const seen = copy() as Slab;
  const { players, entities } = seen;
  const playerX = players.columns.x[player?.slot ?? 0] as number;
  const { x } = entities.columns;
  entities.despawnWhere((row) => !sees(playerX, x[row] as number));
  return seen;
});

/** The items of an array that is filtered need ids. */
const withIds = (count: number): Game => ({
  ...plainGame(count),
  setup: () => ({
    players: makePlayers(),
    entities: makeEntities(count).map((entity, id) => ({ id, ...entity })),
  }),
});

export const filteredPlain = inStateMode(withIds, (state, player) => {
  const { players, entities } = state as Record<"players" | "entities", Point[]>;
  const playerX = (players[player?.slot ?? 0] as Point).x;
  return { players, entities: entities.filter(({ x }) => sees(playerX, x)) };
});
