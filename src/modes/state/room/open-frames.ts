import { RollroomError } from "../../../base/error.ts";
import type { Events } from "../../../room/match/events.ts";
import type { Seat } from "../../../room/seats/seat.ts";
import type { Seats } from "../../../room/seats/seats.ts";
import type { Emission } from "../../../sim/effect.ts";
import { emptyRecord, type FrameRecord, same } from "../../../sim/record.ts";
import type { Simulation } from "../../../sim/simulation.ts";
import { type Guesser, Timeline } from "../../../sim/timeline.ts";

/** Hears of each frame once, and again as a `root` if it then turns out otherwise. */
export type Witness = (simulation: Simulation, emitted: Emission[], root: boolean) => void;

/**
 * The frames between the horizon and the clock, made from what is known so far. It is the client's
 * timeline with the room's guesses: nothing is copied or stepped twice until someone asks for a
 * frame that is still open.
 */
export class Head implements Guesser {
  readonly #timeline: Timeline;
  readonly #seats: Seats;
  readonly #events: Events;
  readonly #witness: Witness;
  /** The records of the open frames that the witness has heard of, by frame. */
  readonly #told = new Map<number, FrameRecord>();
  /** By player id: the last input that the guesses hold. */
  readonly #taken = new Map<number, number>();
  #guess = emptyRecord();

  constructor(confirmed: Simulation, seats: Seats, events: Events, witness: Witness) {
    this.#timeline = new Timeline(confirmed, this);
    this.#seats = seats;
    this.#events = events;
    this.#witness = witness;
  }

  commit(record: FrameRecord): Emission[] {
    const emitted = this.#timeline.commit(record);
    const { confirmed } = this.#timeline;
    this.#tell(confirmed, record, emitted);
    this.#told.delete(confirmed.frame);
    return emitted;
  }

  /** Something came for `frame` that a guess of it did not know. */
  revise(frame: number): void {
    this.#timeline.revise(frame);
  }

  /** The witness hears of every open frame once more. */
  retell(): void {
    this.#told.clear();
    this.#timeline.restart();
  }

  /** Nothing if the game throws on a guess, which is no reason to stop the room. */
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

  /** The last of a player's inputs that `at` included. */
  seqOf(seat: Seat, head: Simulation): number {
    const taken = head === this.#timeline.confirmed ? 0 : (this.#taken.get(seat.id) ?? 0);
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
    this.#tell(predicted, this.#guess, emitted);
  }

  #tell(simulation: Simulation, record: FrameRecord, emitted: Emission[]): void {
    const { frame } = simulation;
    const told = this.#told.get(frame);
    if (same(told, record)) return;
    for (let later = frame; this.#told.delete(later); ) later++;
    this.#witness(simulation, emitted, !!told);
    this.#told.set(frame, record);
  }

  dispose(): void {
    this.#timeline.dispose();
  }
}
