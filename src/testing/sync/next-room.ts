// One process runs many rooms with one copy of the game's module. What a match leaves in that
// module, such as a constant that it changed by way of the state, is there for the next.
import { decodeSnapshot } from "../../protocol/snapshot.ts";
import type { Game } from "../../sim/game-types.ts";
import { checkpointOf } from "../../sim/math/random.ts";
import type { FrameRecord } from "../../sim/record.ts";
import type { Difference } from "../../sim/state/diff.ts";
import { comparedWith } from "./compare.ts";
import { advance, begin, idle, type RunDescription, type Start } from "./runs.ts";

/** Rooms with other seeds are set up in between, since one seed writes the same cells each time. */
const OTHER_ROOMS = 4;
/** Past this the first room's frames are known only by their hashes. */
const MAX_KEPT_BYTES = 32 << 20;

export const NEXT_ROOM: RunDescription = {
  name: "was a later room in the same process",
  causes:
    "an object of a module that is put in the state and changed there. Put a copy in the state, as structuredClone makes",
};

interface Played {
  readonly record: FrameRecord | undefined;
  readonly hash: number;
  readonly snapshot: Uint8Array | undefined;
}

/** Plays a match once more, when it is over. */
export class NextRoom {
  readonly #frames: Played[] = [];
  #bytes = 0;

  note(record: FrameRecord | undefined, hash: number, snapshot: Uint8Array): void {
    this.#bytes += snapshot.length;
    this.#frames.push({
      record,
      hash,
      snapshot: this.#bytes > MAX_KEPT_BYTES ? undefined : snapshot,
    });
  }

  /** Gives the first frame that came out differently. */
  play(
    game: Game,
    start: Start,
    guard = <T>(work: () => T): T => work(),
  ): { frame: number; differences: Difference[] } | undefined {
    const simulation = idle(game, start);
    for (let room = 0; room < OTHER_ROOMS; room++) {
      guard(() => simulation.setup(checkpointOf(`${start.checkpoint} ${room}`)).dispose());
    }
    const again = idle(game, start);
    try {
      for (const [frame, { record, hash, snapshot }] of this.#frames.entries()) {
        guard(() => (record ? advance(again, record) : begin(again, start)));
        if (again.hash() === hash) continue;
        if (!snapshot) return { frame, differences: [] };
        simulation.restore(decodeSnapshot(game, snapshot));
        const compare = comparedWith({ simulation, emitted: [] }, hash);
        return { frame, ...compare({ simulation: again, emitted: [] }) };
      }
      return undefined;
    } finally {
      simulation.dispose();
      again.dispose();
    }
  }
}
