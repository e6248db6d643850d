import type { CommittedFrame } from "../protocol/record-codec.ts";
import type { InputMessage } from "../protocol/upstream.ts";
import type { Emission } from "../sim/effect.ts";
import type { FrameRecord } from "../sim/record.ts";
import type { Simulation } from "../sim/simulation.ts";
import type { Compressor } from "../stream/compressor.ts";
import type { Greeting } from "../stream/fan-out.ts";
import type { Follower } from "../stream/follower.ts";
import type { Peer } from "../stream/peer.ts";
import type { RoomContext } from "./context.ts";
import type { Events } from "./match/events.ts";
import type { Seat } from "./seats/seat.ts";
import type { Seats } from "./seats/seats.ts";

/** An input that a seat has just queued. */
export interface Arrival {
  readonly seat: Seat;
  readonly input: InputMessage;
  /** The input is not what the missing-input rule would have guessed. */
  readonly isNews: boolean;
  /** How long before its frame the input came. Negative: late. */
  readonly spareMs: number;
  /** The frame that the room's clock has reached. */
  readonly head: number;
  /** The frame up to which every player has sent all their input; the head if no frame is open. */
  readonly confirmedFrame: number;
}

/**
 * The room's half of a mode: what clients are sent of the match. The match decides what goes into
 * each frame and when, and stores it. src/modes has the implementations.
 */
export interface RoomMode {
  /** Steps the authoritative simulation by a final record, and returns the effects. */
  step(record: FrameRecord): Emission[];
  /** Puts the frame that `step` made on the streams. */
  publish(committed: CommittedFrame): void;
  /** A tick has passed with no frame, after the end of the match or while it sleeps. */
  idle(): void;
  /** Sends what has been published. `head` is the frame that the clock has reached. */
  send(head: number): void;

  inputQueued(arrival: Arrival): void;
  /** Something other than an input has changed what `frame` will hold. */
  revise(frame: number): void;

  /** Welcomes `peer` to a stream; or does nothing, if there is nothing yet that it may see. */
  add(peer: Peer, greeting: Greeting<string>): Follower | undefined;
  /** `peer` asked for a snapshot. */
  sendSnapshot(peer: Peer): void;
  /** After the end of the match, or while it sleeps: whether `peer` was sent all of it. */
  hasAll(peer: Peer): boolean;
  remove(peer: Peer): void;
  /** Frees what the garbage collector cannot. */
  dispose(): void;
}

/** The parts of a match that its mode works with. */
export interface MatchParts {
  readonly room: RoomContext;
  /** The authoritative one, on the newest committed frame. */
  readonly simulation: Simulation;
  readonly seats: Seats;
  readonly events: Events;
  readonly compressor: Compressor;
}

export type CreateRoomMode = (parts: MatchParts) => RoomMode;
