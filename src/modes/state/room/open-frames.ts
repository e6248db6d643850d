import { same } from "../../../base/equal.ts";
import { RollroomError } from "../../../base/error.ts";
import type { Events } from "../../../room/match/events.ts";
import type { Seat } from "../../../room/seats/seat.ts";
import type { Seats } from "../../../room/seats/seats.ts";
import type { Emission } from "../../../sim/effect.ts";
import { emptyRecord, type FrameRecord } from "../../../sim/record.ts";
import type { Simulation } from "../../../sim/simulation.ts";
import { type Guesser, Timeline } from "../../../sim/timeline.ts";

/** Called for each frame that is made. `again`: it was reported before, and has turned out otherwise. */
export type FrameListener = (simulation: Simulation, emitted: Emission[], again: boolean) => void;

/**
 * The frames between the horizon and the clock, made from what is known so far. It is the client's
 * timeline with the room's guesses: nothing is copied or stepped twice until someone asks for a
 * frame that is still open.
 */
export class OpenFrames implements Guesser {
  readonly #timeline: Timeline;
  readonly #seats: Seats;
  readonly #events: Events;
  readonly #listener: FrameListener;
  /** The records of the open frames that were reported to the listener, by frame. */
  readonly #reported = new Map<number, FrameRecord>();
  /** By player id: the last input that the guesses hold. */
  readonly #taken = new Map<number, number>();
  #guess = emptyRecord();

  constructor(confirmed: Simulation, seats: Seats, events: Events, listener: FrameListener) {
    this.#timeline = new Timeline(confirmed, this);
    this.#seats = seats;
    this.#events = events;
    this.#listener = listener;
  }

  commit(record: FrameRecord): Emission[] {
    const emitted = this.#timeline.commit(record);
    const { confirmed } = this.#timeline;
    this.#report(confirmed, record, emitted);
    this.#reported.delete(confirmed.frame);
    return emitted;
  }

  /** Something came for `frame` that a guess of it did not know. */
  revise(frame: number): void {
    this.#timeline.revise(frame);
  }

  /** Has the listener hear of every open frame once more. */
  reportAgain(): void {
    this.#reported.clear();
    this.#timeline.restart();
  }

  /** The simulation on `frame`; or nothing if the game throws on a guess, which is no reason to stop the room. */
  at(frame: number): Simulation | undefined {
    const { confirmed } = this.#timeline;
    if (frame <= confirmed.frame || confirmed.result !== null) return confirmed;
    try {
      return this.#timeline.predict(frame);
    } catch (thrown) {
      if (thrown instanceof RollroomError) return undefined;
      throw thrown;
    }
  }

  /** The sequence number of the player's last input that went into `simulation`, which `at` gave. */
  seqOf(seat: Seat, simulation: Simulation): number {
    const taken = simulation === this.#timeline.confirmed ? 0 : (this.#taken.get(seat.id) ?? 0);
    return Math.max(seat.settledSeq, taken);
  }

  rewind(): void {
    this.#taken.clear();
  }

  guess({ frame: previous, roster }: Simulation): FrameRecord {
    const frame = previous + 1;
    this.#guess = { ...emptyRecord(), events: this.#events.at(frame) };
    for (const member of roster) {
      const { id } = member.player;
      const seq = this.#seats.get(id)?.guess(this.#guess, member, frame, this.#taken.get(id) ?? 0);
      this.#taken.set(id, seq ?? 0);
    }
    return this.#guess;
  }

  stepped(predicted: Simulation, emitted: Emission[]): void {
    this.#report(predicted, this.#guess, emitted);
  }

  #report(simulation: Simulation, record: FrameRecord, emitted: Emission[]): void {
    const { frame } = simulation;
    const reported = this.#reported.get(frame);
    if (same(reported, record)) return;
    for (let later = frame; this.#reported.delete(later); ) later++;
    this.#listener(simulation, emitted, !!reported);
    this.#reported.set(frame, record);
  }

  dispose(): void {
    this.#timeline.dispose();
  }
}
