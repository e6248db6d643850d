import { aBoolean, anInteger, optional, type Rule } from "../base/validate.ts";
import type { Game } from "../sim/game-types.ts";

/** How rooms run, on any host. */
export interface RoomOptions {
  /** Whether joining a room that does not exist creates it. Default: true. */
  autoCreate?: boolean;
  /** How often committed frames are sent, in batches. Default: every frame. */
  sendRateHz?: number;
  /**
   * How long a frame stays open for input that is late, up to a second's worth. Default: 0, so a
   * frame is committed the moment that it is due.
   */
  lateWindowFrames?: number;
  /**
   * How often a frame carries a hash. Default: once for each send while the state is small, and less
   * often as it grows, but at least four times a second.
   */
  hashEveryFrames?: number;
  /** How long a disconnected player keeps the seat. Default: one minute. */
  graceMs?: number;
  /**
   * How long seats are held while no player is connected, if that is longer than `graceMs`.
   * Default: ten minutes, or `graceMs` if that is set.
   */
  emptyGraceMs?: number;
  /**
   * After this long with no input from any player and no newcomer, every page closes with `idle`
   * and the room stops. A sleeping match closes no one. Default: never.
   */
  idleMs?: number;
  /** How long a room is stored once it is empty and its last seat has gone. Default: seven days. */
  roomTtlMs?: number;
  /** Spectators connected to the room itself; a relay counts as one. Default: 100. */
  maxSpectators?: number;
  /** How far behind the players spectators are held. Default: 0. */
  spectatorDelayMs?: number;
  /**
   * How much storage a room's recording may take before its oldest part is dropped. With 0, rooms
   * are not recorded. Default: 64 MiB, or 4 MiB for rooms that live in memory.
   */
  maxReplayBytes?: number;
}

/** Without `hashEveryFrames`, a match picks its own frames. */
type WithDefaults = Required<Omit<RoomOptions, "hashEveryFrames">> & {
  hashEveryFrames: number | undefined;
};

export type RoomSettings = Readonly<
  WithDefaults & {
    /** The server has a later version of the game, and runs this one to finish the match. */
    superseded: boolean;
    /** The payload of a queue's rooms, as JSON. */
    payloadOfQueue(name: string): string;
  }
>;

export const roomOptionRules = (game: Game): Record<keyof RoomOptions, Rule> => ({
  lateWindowFrames: optional(anInteger(0, game.tickRate)),
  autoCreate: optional(aBoolean),
  sendRateHz: optional(anInteger(1)),
  hashEveryFrames: optional(anInteger(1)),
  graceMs: optional(anInteger(0)),
  emptyGraceMs: optional(anInteger(0)),
  idleMs: optional(anInteger(1000)),
  roomTtlMs: optional(anInteger(1000)),
  maxSpectators: optional(anInteger(0, 10_000)),
  spectatorDelayMs: optional(anInteger(0, 600_000)),
  maxReplayBytes: optional(anInteger(0, 1 << 30)),
});

export const withDefaults = (game: Game, options: RoomOptions): WithDefaults => ({
  autoCreate: options.autoCreate ?? true,
  sendRateHz: options.sendRateHz ?? game.tickRate,
  lateWindowFrames: options.lateWindowFrames ?? 0,
  hashEveryFrames: options.hashEveryFrames,
  graceMs: options.graceMs ?? 60_000,
  emptyGraceMs: options.emptyGraceMs ?? options.graceMs ?? 600_000,
  idleMs: options.idleMs ?? Infinity,
  roomTtlMs: options.roomTtlMs ?? 7 * 24 * 3_600_000,
  maxSpectators: options.maxSpectators ?? 100,
  spectatorDelayMs: options.spectatorDelayMs ?? 0,
  maxReplayBytes: options.maxReplayBytes ?? 64 << 20,
});

/** Whether a batch of frames is due to be sent as the clock goes from one frame to another. */
export function startsBatch(
  room: { game: Game; settings: RoomSettings },
  from: number,
  to: number,
): boolean {
  const batch = (frame: number): number =>
    Math.floor((frame * room.settings.sendRateHz) / room.game.tickRate);
  return batch(to) > batch(from);
}
