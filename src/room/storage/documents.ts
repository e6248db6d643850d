// What a room stores. Every document is rewritten in place, so nothing is deleted while it runs.
//
//   origin:0, origin:1   two copies, written once
//   meta:0, meta:1       two copies, written when seats, the epoch or the end change
//   snapshot:0, :1       generation g in slot g % 2, so the one before it stays to fall back on
//   log:0:n, log:1:n     the n-th batch of frames after that slot's snapshot
import type { Identity } from "../../protocol/identity.ts";

export interface Origin {
  readonly name: string;
  readonly seed: string;
  /** JSON. */
  readonly payload: string;
}

export interface StoredSeat {
  readonly id: number;
  readonly slot: number;
  readonly json: string;
  readonly secret: string;
  /** Null if the player was connected. */
  readonly awaySinceMs: number | null;
}

export interface StoredSeats {
  readonly nextId: number;
  readonly seats: readonly StoredSeat[];
}

export interface StoredEnd {
  readonly frame: number;
  /** JSON. */
  readonly result: string;
  readonly atMs: number;
  /** Whether the server's `onEnd` has succeeded. */
  readonly delivered: boolean;
}

export interface Meta extends StoredSeats {
  /** Tells which copy is newer if a write was torn between the two. */
  readonly revision: number;
  readonly epoch: number;
  readonly end: StoredEnd | null;
}

interface Generation {
  readonly generation: number;
  /** The wall time of the write. The newest one is when the room was last active. */
  readonly atMs: number;
}

export interface StoredSnapshot extends Generation {
  readonly identity: Identity;
  readonly bytes: Uint8Array;
}

export interface StoredLog extends Generation {
  /** The batch holds the frames after this one, as FRAME messages. */
  readonly after: number;
  readonly bytes: Uint8Array;
}

export const copiesOf = (name: "origin" | "meta"): string[] => [`${name}:0`, `${name}:1`];
export const snapshotName = (generation: number): string => `snapshot:${generation % 2}`;
export const logName = (generation: number, batch: number): string =>
  `log:${generation % 2}:${batch}`;
