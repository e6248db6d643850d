// What a room stores. All but the recording is bounded, and most of it is rewritten in place.
//
//   origin:0, origin:1   two copies of the Creation, written once
//   meta:0, meta:1       two copies, written when seats, their requests, the epoch or the end change
//   snapshot:0, :1       generation g in slot g % 2, so the one before it stays to fall back on
//   log:0:n, log:1:n     the n-th batch of frames after that slot's snapshot
//   log:0:open, log:1:open   the batch that was open when a process died, as its host kept it
//   event:n              a server event, in one of MAX_EVENTS slots
//   player:n             someone who has left, in one of MAX_FORMER_PLAYERS slots
//   ban:n                the n-th ban
//   kick:n               a kick that was no ban, in one of REMEMBERED_KICKS slots
//   effects:n            effects that wait for the server's onEffect; deleted once it has them
//   tape:n               the recording, see recording.ts
import type { ErrorCode } from "../base/error.ts";
import type { Identity } from "../protocol/identity.ts";
import type { SegmentLabel } from "./replay/format.ts";

/** What the room was created with. */
export interface Creation {
  readonly name: string;
  readonly seed: string;
  /** JSON. */
  readonly payload: string;
}

/** What became of a page's latest requests, so that none is applied twice. */
export interface StoredRequests {
  /** The `instance` of the last page that had the seat. */
  readonly page: string;
  /** Oldest first. One with an error was taken out of its frame. */
  readonly receipts: readonly {
    readonly id: number;
    readonly frame: number;
    readonly error?: { readonly code: ErrorCode; readonly message: string };
  }[];
}

export interface StoredSeat {
  readonly id: number;
  readonly slot: number;
  readonly json: string;
  readonly party?: number | undefined;
  readonly secret: string;
  readonly userId?: string;
  /** The player dropped out without ever playing. */
  readonly unplayed?: boolean;
  /** The player was kicked or said goodbye, and no frame has their leave yet. */
  readonly expelled?: boolean;
  /** Only once the player has made one. */
  readonly requests?: StoredRequests;
  /** Null if the player was connected. */
  readonly awaySinceMs: number | null;
}

export interface StoredSeats {
  readonly nextId: number;
  readonly seats: readonly StoredSeat[];
  /** The ids of the bots that were last kicked. They may have left, since no id is used twice. */
  readonly kickedBots?: readonly number[];
  /** How long the match had slept by then. What it has slept since is nobody's absence. */
  readonly sleptMs?: number;
}

/** What a seat's page must be told if it comes back within the epoch. */
export interface SeatProgress {
  readonly id: number;
  readonly settledSeq: number;
  readonly dropped: readonly number[];
  readonly rejected: readonly { readonly seq: number; readonly mask: number }[];
}

/** The last sleep that the game asked for, which may be over. */
export interface StoredSleep {
  readonly epoch: number;
  /** The match slept after this frame. */
  readonly frame: number;
  /** The wall time at which the next frame would have been due. */
  readonly sinceMs: number;
  /** Frames in a row that no one had a part in. */
  readonly unattendedFrames: number;
  /** The sleep before it ended short of its deadline. */
  readonly followsEarlyWake?: boolean;
  readonly seats: readonly SeatProgress[];
}

/** A match that was stopped so that another process would go on with it. No page has seen a later frame. */
export interface StoredHandover {
  readonly epoch: number;
  readonly frame: number;
  readonly seats: readonly SeatProgress[];
}

export interface StoredEnd {
  readonly frame: number;
  /** JSON. */
  readonly result: string;
  readonly atMs: number;
  /** Whether the server's `onEnd` has succeeded. */
  readonly delivered: boolean;
}

/** How the lobby made a room. A room that was made by its id has none. */
export interface Placement {
  /** The queue that matches and lists the room. */
  readonly queue?: string | undefined;
  readonly region?: string | undefined;
  /** Only those with a reservation get a seat. */
  readonly sealed?: boolean | undefined;
  /** The room's id is a code, so guesses of it are limited. */
  readonly coded?: boolean | undefined;
}

export interface WantedSeat {
  /** The secret with which the player will join. */
  readonly key: string;
  /** Equal within one reservation for those who came together. */
  readonly party?: number | undefined;
}

/** Seats that are granted all or none. Their players are let in together, or not at all. */
export type Reservation = readonly WantedSeat[];

/** Seats that are reserved, until a wall time. */
export interface StoredHold {
  readonly seats: Reservation;
  readonly untilMs: number;
}

export interface Meta extends StoredSeats {
  /** Tells which copy is newer if a write was torn between the two. */
  readonly revision: number;
  readonly epoch: number;
  readonly end: StoredEnd | null;
  /** The ids of the only users who may sit, if the room was made for some. */
  readonly users?: readonly string[];
  readonly sleep?: StoredSleep;
  /** Until the match has been taken up again. */
  readonly handover?: StoredHandover | null;
  /** Only a room that the lobby has dealt with has these. */
  readonly placement?: Placement;
  readonly holds?: readonly StoredHold[];
  /** The keys of party members whose hold was cancelled before they came. Oldest first. */
  readonly noShows?: readonly string[];
  readonly rematchId?: string;
  /** The rematch was planned before this match ended. */
  readonly rematchIsEarly?: boolean;
  /** They may ask again, though they have left this room for its rematch. Oldest first. */
  readonly rematchAskers?: readonly WantedSeat[];
  /** In a rematch: how many of the old room's bans it has taken over. */
  readonly inheritedBans?: number;
}

export interface StoredEvent {
  /** Counts up. Events of one frame apply in this order. */
  readonly order: number;
  readonly slot: number;
  readonly frame: number;
  /** Whether the sender named a frame. */
  readonly timed: boolean;
  readonly key: string | null;
  /** By name, since a deploy may declare events in another order. */
  readonly name: string;
  readonly json: string;
  /** It made the game throw, and is in no frame. */
  readonly rejected?: boolean;
}

export interface FormerPlayer extends Pick<StoredSeat, "id" | "json" | "userId"> {
  readonly order: number;
}

export interface StoredKick extends Pick<StoredSeat, "secret" | "userId"> {
  readonly order: number;
  readonly reason: string;
}

export interface StoredEffect {
  readonly epoch: number;
  readonly frame: number;
  /** Its place among all that the frame emitted. */
  readonly index: number;
  readonly name: string;
  /** Its data, as the game's store writes it. */
  readonly bytes: Uint8Array;
}

export interface StoredEffects {
  readonly order: number;
  readonly atMs: number;
  readonly effects: readonly StoredEffect[];
}

interface Generation {
  readonly generation: number;
  /** The wall time of the write. The newest one is when the room was last active. */
  readonly atMs: number;
  /** No one was doing anything, and up to this many more frames like that may have gone unwritten. */
  readonly stillFrames?: number;
}

/** A run of segments, which retention drops together. */
export interface SegmentGroup {
  /** Where its first segment starts. */
  readonly row: number;
  readonly frame: number;
  readonly bytes: number;
}

export interface RecordingIndex {
  /** Tells this recording's pieces from those of a later room with the same id. */
  readonly id: number;
  /** The rows before this one are deleted. */
  readonly swept: number;
  /** The next row to write. */
  readonly end: number;
  /** Oldest first. */
  readonly groups: readonly SegmentGroup[];
  /** The last segment's epoch, and the frame from which the next one is due. */
  readonly epoch: number;
  readonly segmentEnds: number;
}

/** A snapshot that starts a segment, or frames. */
export type RecordingPiece = { readonly id: number; readonly bytes: Uint8Array } & (
  | { readonly label: SegmentLabel }
  | { readonly epoch: number; readonly after: number }
);

export interface StoredState {
  /** See protocol/snapshot.ts. */
  readonly bytes: Uint8Array;
  /** JSON, if the game had set a listing by then. */
  readonly listing?: string;
}

export interface StoredSnapshot extends Generation, StoredState {
  readonly identity: Identity;
  /** The recording up to this snapshot. */
  readonly recording: RecordingIndex;
}

export interface StoredLog extends Generation {
  /** The batch holds the frames after this one: see frames.ts. */
  readonly after: number;
  /** A migration left out frames at its end, which were damaged. */
  readonly cutShort?: boolean;
  readonly bytes: Uint8Array;
  /** What its frames lead to. New rules cannot replay them, and go on from here. */
  readonly state?: StoredState;
}

export const kindOf = (name: string): string => name.split(":")[0] as string;
export const copiesOf = (name: "origin" | "meta"): string[] => [`${name}:0`, `${name}:1`];
export const snapshotName = (generation: number): string => `snapshot:${generation % 2}`;
export const logName = (generation: number, batch: number): string =>
  `log:${generation % 2}:${batch}`;
export const openLogName = (generation: number): string => `log:${generation % 2}:open`;
