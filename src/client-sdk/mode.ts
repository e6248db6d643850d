import type { Bytes } from "../base/bytes.ts";
import type { Early, Welcome } from "../protocol/downstream.ts";
import type { CommittedFrame } from "../protocol/record-codec.ts";
import type { Game } from "../sim/game-types.ts";
import type { Simulation } from "../sim/simulation.ts";
import type { Emitter } from "./emitter.ts";
import type { Outbox } from "./input/outbox.ts";
import type { Prediction } from "./prediction.ts";
import type { Presenter } from "./presentation/presenter.ts";
import type { Confirmed } from "./types.ts";

/** A welcome, with the payload that it names, as JSON, once the client holds that. */
export interface WelcomeWithPayload extends Welcome {
  payload: string | undefined;
}

/**
 * The client's half of a mode: it turns the room's stream into a state to predict from. The client
 * keeps the socket, the clock and the player's input. src/modes has the implementations.
 *
 * A `position` is the fractional frame that is on screen.
 */
export interface ClientMode {
  /** The newest state from the room, which the prediction starts from. It may be past `confirmed`. */
  readonly simulation: Simulation;
  readonly prediction: Prediction;
  readonly presenter: Presenter;
  readonly confirmed: Confirmed;
  /** How far the stream has been followed. */
  readonly frame: number;
  /** 0 until the first snapshot. */
  readonly epoch: number;
  /** On a new socket, the frames after `frame` would do in place of a snapshot. */
  readonly resumable: boolean;
  /** The confirmed state is known to be wrong, until the next snapshot. */
  readonly desynced: boolean;
  readonly desyncs: number;
  /** See `Stats`. Default: the whole prediction, for a mode that is sent no inputs. */
  readonly rollbackFrames?: number;

  /** Starts over from a snapshot. */
  load(snapshot: Uint8Array, welcome: WelcomeWithPayload, nowMs: number): void;
  /** Takes the stream's next frame. @throws the reason why the client cannot go on. */
  commit(frame: CommittedFrame, position: number, nowMs: number): void;
  /** Takes another player's input, which has come before its frame. */
  early?(input: Early, position: number): void;
  /** The client has caught up on a new socket. */
  caughtUp?(): void;
  /** Once a frame, while the client is connected. */
  tick?(nowMs: number): void;
  /** The state to draw. `newest` is the prediction, or `simulation` if there is none. */
  draw(newest: Simulation, position: number, nowMs: number): unknown;
  /** Frees the confirmed state. */
  dispose(): void;
}

/** The parts of a client that its mode works with. */
export interface ClientParts {
  readonly game: Game;
  readonly emitter: Emitter;
  readonly outbox: Outbox;
  /** Sends a message to the room. */
  send(bytes: Bytes): void;
}

export type CreateClientMode = (parts: ClientParts) => ClientMode;

/** Whether a client that has just confirmed a frame holds what the room meant it to. */
export type Expectation = (client: ClientMode) => boolean;

/** How `simulate` checks a mode's clients against the room, for one run. */
export interface Expectations {
  /** What clients should make of the frame that the room has just committed. */
  of(committed: Simulation, hash: number | null): Expectation;
  /** The run is over. */
  finish?(): void;
}
