// The arena's rules and nothing else, for the servers that Rollroom is compared with.
import arena from "../../examples/arena/game.ts";
import { Reader } from "../../src/base/bytes.ts";
import { readPatch } from "../../src/protocol/record-codec.ts";
import { parseConstants } from "../../src/sim/constants.ts";
import { prepare } from "../../src/sim/game.ts";
import type { Game } from "../../src/sim/game-types.ts";
import { applyPatch, type Values } from "../../src/sim/input/layout.ts";
import { checkpointOf } from "../../src/sim/math/random.ts";
import { emptyRecord, recordInput } from "../../src/sim/record.ts";
import { Simulation } from "../../src/sim/simulation.ts";

export const game = arena as unknown as Game;
await prepare(game);

/** A match with no hash, record or storage. Each frame takes the newest input of each player. */
export class BareArena {
  readonly simulation = new Simulation(game, parseConstants(game, "null"));
  readonly #inputs = new Map<number, Values>();
  #record = emptyRecord();
  #players = 0;

  constructor(seed: string) {
    this.simulation.setup(checkpointOf(seed));
  }

  /** Returns the new player's slot. */
  join(): number {
    const slot = this.#players++;
    this.#record.joins.push({ slot, id: slot + 1, json: "{}" });
    return slot;
  }

  input(slot: number, patch: Uint8Array): void {
    this.#inputs.set(slot, applyPatch(game.layout.neutral, readPatch(new Reader(patch))));
  }

  step(): void {
    for (const member of this.simulation.roster) {
      const values = this.#inputs.get(member.player.slot);
      if (values) recordInput(this.#record, game.layout, member, values);
    }
    this.#inputs.clear();
    this.simulation.step(this.#record);
    this.#record = emptyRecord();
  }
}
