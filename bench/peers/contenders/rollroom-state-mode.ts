// State mode at Colyseus's send rate, and with its 32-bit floats.

import { StateClient } from "../../../src/modes/state/client.ts";
import { type StateModeRules, stateMode } from "../../../src/modes/state/index.ts";
import type { StateMode } from "../../../src/modes/state/mode.ts";
import type { CommittedFrame } from "../../../src/protocol/record-codec.ts";
import type { Game, GameTypes } from "../../../src/sim/game-types.ts";
import type { Netcode } from "../contender.ts";
import { plainGame, slabGame } from "../games.ts";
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
      const mode = {
        ...game.mode,
        createClient: (parts) => new IdleClient(parts, "f32"),
      } as StateMode;
      return idle ? { ...game, mode } : game;
    },
    { sendRateHz: 20 },
  );
}

export const slab = inStateMode(slabGame, (state) => state);
export const plain = inStateMode(plainGame, (state) => state);
/** The most that a filter can cost: a state for each player, with everything in it. */
export const filtered = inStateMode(slabGame, (_, __, copy) => copy());
