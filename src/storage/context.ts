// All that storage needs of a room and its host.
import type { Identity } from "../protocol/identity.ts";
import type { Game } from "../sim/game-types.ts";
import type { Rows } from "./rows.ts";

/** Writes one entry of the room's log. It never holds a token or a seat's secret. */
export type Log = (level: "info" | "warn" | "error", event: string, details?: object) => void;

/** The most rows that one write may delete: a Durable Object takes no more. */
export const MAX_DELETED_ROWS = 128;

/** The committed frames that a room has not written yet. */
export interface OpenBatch {
  readonly generation: number;
  /** The frame before the first. */
  readonly after: number;
  readonly atMs: number;
  readonly tickRate: number;
  readonly count: number;
  /** How many bytes of `frames` those are. It goes on growing, and a host must keep no later ones. */
  readonly length: number;
  readonly frames: { subarray(from: number, to: number): Uint8Array };
}

export interface StoragePort {
  /**
   * Stores `rows` and removes `deleted` together, after all earlier writes. When `gated`, nothing
   * that is sent after this call may leave the host before the rows are durable.
   */
  write(rows: Rows, gated: boolean, deleted: readonly string[]): void;
  /** Called before frames are sent, for a host that can store them sooner than the room does. */
  keepOpenBatch?: ((batch: OpenBatch) => void) | undefined;
  /** The host gets no chance to store a room before a deploy. */
  readonly stopsWithoutNotice?: boolean | undefined;
}

export interface StorageContext {
  readonly game: Game;
  readonly identity: Identity;
  readonly settings: Readonly<Record<"maxReplayBytes" | "roomTtlMs" | "spectatorDelayMs", number>>;
  readonly port: StoragePort;
  readonly clock: { readonly nowMs: number; readonly wallMs: number };
  readonly figures: { rowsWritten: number };
  readonly log: Log;
}
