import { type Early, encodeEarly } from "../../protocol/downstream.ts";
import type { CommittedFrame } from "../../protocol/record-codec.ts";
import { encodeSnapshot } from "../../protocol/snapshot.ts";
import type { RoomContext } from "../../room/context.ts";
import type { Arrival, MatchParts, RoomMode } from "../../room/mode.ts";
import type { Emission } from "../../sim/effect.ts";
import type { FrameRecord } from "../../sim/record.ts";
import type { Simulation } from "../../sim/simulation.ts";
import type { Compressor } from "../../stream/compressor.ts";
import { FanOut, type Greeting } from "../../stream/fan-out.ts";
import type { Follower } from "../../stream/follower.ts";
import { RoomPayload } from "../../stream/payload.ts";
import type { Peer } from "../../stream/peer.ts";
import { SharedKeyframes } from "../../stream/shared-keyframes.ts";

/** An input with less time to spare would reach the others no sooner than its frame does. */
const EARLY_FRAMES = 2;
/**
 * To pass each input on at once takes a message for each pair of players. A room with more seats
 * than this gathers them, and they go with its next frames.
 */
const MAX_SEATS_TO_PASS_AT_ONCE = 16;

/**
 * The room's half of the default mode. Everyone follows one stream: a snapshot, then each frame's
 * record and hash. Storage and replays hold those same bytes in every mode, so this mode's wire
 * format stands in src/protocol.
 */
export class InputsRoom implements RoomMode {
  readonly #room: RoomContext;
  readonly #simulation: Simulation;
  readonly #stream: FanOut;
  readonly #compressor: Compressor;
  readonly #seats: MatchParts["seats"];
  #payload: RoomPayload | undefined;
  #gathered: Early[] = [];

  constructor({ room, simulation, seats, compressor }: MatchParts) {
    const { game, settings } = room;
    this.#room = room;
    this.#simulation = simulation;
    this.#compressor = compressor;
    this.#seats = seats;
    this.#stream = new FanOut({
      tickRate: game.tickRate,
      frame: simulation.frame,
      keyframes: new SharedKeyframes(
        compressor,
        simulation,
        () => encodeSnapshot(game, simulation),
        game.tickRate,
      ),
      spectatorDelayMs: settings.spectatorDelayMs,
    });
  }

  step(record: FrameRecord): Emission[] {
    return this.#simulation.step(record);
  }

  publish(committed: CommittedFrame): void {
    this.#stream.append(committed);
  }

  idle(): void {
    this.#stream.idle();
  }

  send(): void {
    const { nowMs } = this.#room.clock;
    const inputs = this.#gathered.filter(({ frame }) => frame > this.#simulation.frame);
    this.#gathered = [];
    if (!inputs.length) {
      this.#stream.send(nowMs);
      return;
    }
    const early = encodeEarly(inputs);
    const players = [...this.#stream.followers.keys()].filter((peer) => !peer.spectates);
    for (const peer of players) peer.early = early;
    this.#stream.send(nowMs);
    // While the horizon is held back, there are no frames to go with.
    for (const peer of players) {
      if (peer.early) peer.send(early);
      peer.early = undefined;
    }
  }

  /** Tells the other players of an input, if they can then hear of it before its frame. */
  inputQueued(arrival: Arrival): void {
    const { seat, isNews, spareMs, head, confirmedFrame } = arrival;
    const { frame, patch } = arrival.input;
    const horizon = this.#simulation.frame;
    const isEarly = spareMs >= (EARLY_FRAMES * 1000) / this.#room.game.tickRate;
    // While someone else holds the horizon back, the input's frame may be long in coming.
    const isHeldUp = Math.min(head, frame) > Math.max(horizon, confirmedFrame + EARLY_FRAMES);
    // With a shared clock, the wait for a frame would fall on one player and not on the other.
    const isUrgent = isNews && this.#room.game.sharedClock;
    if (!(isEarly || isHeldUp || isUrgent)) return;
    const { heldUntilFrame = frame, seen } = seat.newestInput ?? {};
    const input = { playerId: seat.id, frame: Math.max(heldUntilFrame, horizon + 1), patch, seen };
    // One must not overtake those that wait.
    if (this.#seats.all.length > MAX_SEATS_TO_PASS_AT_ONCE || this.#gathered.length) {
      this.#gathered.push(input);
      return;
    }
    const early = encodeEarly([input]);
    for (const peer of this.#stream.followers.keys()) {
      if (!peer.spectates && peer !== seat.peer) peer.send(early);
    }
  }

  /** The room steps only final records, so it has no guess to take back. */
  revise(): void {}

  add(peer: Peer, greeting: Greeting<string>): Follower | undefined {
    if (!this.#stream.canAdd(peer)) return undefined;
    this.#payload ??= new RoomPayload(greeting.payload, this.#compressor);
    const payload = this.#payload.forGreeting;
    return this.#stream.add(peer, { ...greeting, payload }, this.#room.clock.nowMs);
  }

  sendSnapshot(peer: Peer): void {
    this.#stream.sendSnapshot(peer, this.#room.clock.nowMs);
  }

  hasAll(peer: Peer): boolean {
    return this.#stream.isCaughtUp(peer);
  }

  remove(peer: Peer): void {
    this.#stream.followers.delete(peer);
  }

  dispose(): void {}
}
