// All that a room asks of its runner. No method may call back into the room before it returns.

import type { CommittedFrame } from "../protocol/record-codec.ts";
import type { Emission } from "../sim/effect.ts";
import type { Simulation } from "../sim/simulation.ts";
import type { Log, StoragePort } from "../storage/context.ts";
import type { MatchEffect, MatchEnd, PlayerMessage } from "./backend/reports.ts";

/** The server's own code. Each delivery waits for all writes to be durable, then calls `Room.delivered`. */
export interface BackendPort {
  /** The names in `onEffect`. */
  readonly effects: readonly string[];
  /** Whether anything will read the list of those who have played. */
  readonly wantsPlayers: boolean;
  deliverEffect(name: string, effect: MatchEffect): void;
  deliverEnd(end: MatchEnd): void;
  /**
   * Puts a message to `onMessage`. That waits for no write. `decided` is then called once, through
   * `Room.reviewed`, with the JSON to pass on, or with null.
   */
  review(message: PlayerMessage, json: string, decided: (json: string | null) => void): void;
}

export interface RoomPort extends StoragePort {
  /** Asked before each frame. After a no, the frames that are due wait for the next `tick`. */
  mayStep(): boolean;
  /** Whether a few frames in a row take so little time that they would hardly delay their send. */
  framesAreQuick(): boolean;
  /** Asked as a match starts to run: a wall time at which the host woke for other rooms. */
  shareWakeUp?: (() => number | undefined) | undefined;
  /** Deletes every row and the alarm. */
  erase(): void;
  /** Calls `Room.alarm` at this wall time, even after a restart. Replaces the alarm before it. */
  setAlarm(atMs: number): void;
  readonly backend: BackendPort;
  randomSeed(): string;
  readonly log: Log;
  /** Sees each frame as it is committed. */
  committed?(
    epoch: number,
    simulation: Simulation,
    committed: CommittedFrame,
    emitted: readonly Emission[],
  ): void;
}
