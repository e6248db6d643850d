import { RollroomError } from "../../base/error.ts";
import type { FrameRecord } from "../../sim/record.ts";
import type { Member, Roster } from "../../sim/roster.ts";
import type { RoomContext } from "../context.ts";

/** After this long with nothing in its records, a match is stored less often. */
const STILL_AFTER_MS = 5000;

/** Tells when no one is doing anything in a match. */
export class Activity {
  readonly #room: RoomContext;
  #actedAtMs = 0;
  #changedAtMs = 0;
  #eventFrame = 0;
  /** The last one in which no one held anything. A change makes a new roster. */
  #restingRoster: Roster | undefined;

  constructor(room: RoomContext) {
    this.#room = room;
  }

  /** A person did something: came in, or gave an input that is news. */
  acted(): void {
    this.#actedAtMs = this.#changedAtMs = this.#room.clock.nowMs;
  }

  /** A person sent a message, which is no change that storage has to keep up with. */
  spoke(): void {
    this.#actedAtMs = this.#room.clock.nowMs;
  }

  committed({ links, hides, leaves, events }: FrameRecord, frame: number): void {
    if (links.length || hides || leaves.length) this.#changedAtMs = this.#room.clock.nowMs;
    if (events.length) this.#eventFrame = frame;
  }

  /** The error that sends everyone away, once `idleMs` has passed. */
  get idle(): RollroomError | undefined {
    const { clock, settings } = this.#room;
    if (clock.nowMs - this.#actedAtMs < settings.idleMs) return undefined;
    const why = `No one has played for ${settings.idleMs} ms, so the room has stopped. Join again to go on.`;
    return new RollroomError("idle", why);
  }

  /**
   * Whether the match runs by itself, so that its frames could be made again after a crash. An
   * event holds its row until no restore can go back before it, which is `fallbackFrame`.
   */
  isStill(roster: Roster, fallbackFrame: number): boolean {
    const { clock, game } = this.#room;
    if (this.#eventFrame > fallbackFrame) return false;
    if (clock.nowMs - this.#changedAtMs < STILL_AFTER_MS) return false;
    if (roster === this.#restingRoster) return true;
    const holdsNothing = ({ values }: Member): boolean =>
      game.layout.release(values).every((released, i) => released === values[i]);
    if (roster.every(holdsNothing)) {
      this.#restingRoster = roster;
      return true;
    }
    // A key that is held down sends nothing, and is play all the same.
    this.#changedAtMs = clock.nowMs;
    return false;
  }
}
