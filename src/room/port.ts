// All that a room asks of its runner. No method may call back into the room before it returns.

import type { CommittedFrame } from "../protocol/record-codec.ts";
import type { Emission } from "../sim/effect.ts";
import type { Simulation } from "../sim/simulation.ts";
import type { MatchEffect, MatchEnd } from "./backend/reports.ts";

/** A room's storage: named values of at most about 1 MB. */
export type Rows = Map<string, Uint8Array>;

/** Rows with such a key hold the recording. A host leaves them out when it loads a room. */
export const TAPE_PREFIX = "tape:";
/** The first key that sorts after every row of the recording. */
export const PAST_TAPE = "tape;";
/** The most rows that one write may delete: a Durable Object takes no more. */
export const MAX_DELETED_ROWS = 128;

/** Writes one entry of the room's log. It never holds a token or a seat's secret. */
export type Log = (level: "info" | "warn" | "error", event: string, details?: object) => void;

/** The server's own code. Each delivery waits for all writes to be durable, then calls `Room.delivered`. */
export interface BackendPort {
  /** The names in `onEffect`. */
  readonly effects: readonly string[];
  /** Whether anything will read the list of those who have played. */
  readonly wantsPlayers: boolean;
  deliverEffect(name: string, effect: MatchEffect): void;
  deliverEnd(end: MatchEnd): void;
}

/**
 * The committed frames that a room has not written yet. The list goes on growing, and a host may keep
 * only the frames that it held when the room last offered it.
 */
export interface OpenBatch {
  readonly generation: number;
  /** The frame before the first. */
  readonly after: number;
  readonly atMs: number;
  readonly tickRate: number;
  readonly frames: readonly Uint8Array[];
}

export interface RoomPort {
  /**
   * Stores `rows` and removes `deleted` together, after all earlier writes. When `gated`, nothing
   * that is sent after this call may leave the host before the rows are durable.
   */
  write(rows: Rows, gated: boolean, deleted: readonly string[]): void;
  /** Called before frames are sent, for a host that can store them sooner than the room does. */
  keepOpenBatch?: ((batch: OpenBatch) => void) | undefined;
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
