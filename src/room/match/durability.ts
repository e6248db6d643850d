// When a match is written, and what waits for the write.
//
//   after                                         writes                      output waits
//   a join, leave, kick, event or new seat key    the frames and the seats    yes
//   creation, a new epoch, the end, a shutdown    those and a snapshot        yes
//   the last player has gone                      those and a snapshot        no
//   time                                          a batch, or a snapshot      no
//
// No one may hear of a thing in the first two rows, and then find that a crash undid it.
//
// New rules cannot replay frames, so a deploy goes on from the newest stored state. A small state
// goes into every batch on a host that cannot store it as it stops. On any host, an effect waits for
// a state that is no older than its frame, so the backend hears of nothing that a deploy undoes.
import { encodeSnapshot } from "../../protocol/snapshot.ts";
import type { StoredSeats, StoredState } from "../../storage/documents.ts";
import type { Journal } from "../../storage/journal.ts";
import type { Deliveries } from "../backend/deliveries.ts";
import type { MatchParts } from "../mode.ts";

interface Write {
  readonly gated: boolean;
  readonly snapshot: boolean;
  readonly isStill?: boolean;
}

const presenceOf = ({ seats }: StoredSeats): string =>
  seats.map(({ id, awaySinceMs }) => `${id}${awaySinceMs === null}`).join();

export class Durability {
  readonly #match: MatchParts;
  readonly #journal: Journal;
  readonly #deliveries: Deliveries;

  constructor(match: MatchParts, journal: Journal, deliveries: Deliveries) {
    this.#match = match;
    this.#journal = journal;
    this.#deliveries = deliveries;
  }

  /** Stores the frames and the seats before anything more is sent. */
  secureChanges(): void {
    this.#write({ gated: true, snapshot: false });
  }

  /** The same, with a snapshot. */
  secureMatch(): void {
    this.#write({ gated: true, snapshot: true });
  }

  /** Stores who is present, in a match that has made no frame since it was restored. */
  savePresence(): void {
    this.#updateSeats(false);
    this.#journal.flush({ gated: false });
  }

  /** Stores the frames, who is present and a snapshot, while output goes on. */
  saveMatch(): void {
    this.#write({ gated: false, snapshot: true });
  }

  /** `isStill`: no one is doing anything in the match. */
  saveIfDue(isStill: boolean): void {
    const journal = this.#journal;
    const canWait = isStill && !this.#deliveries.effects.waitForState;
    if (journal.batchDue(canWait)) {
      this.#write({ gated: false, snapshot: journal.snapshotDue, isStill });
    }
  }

  get #state(): StoredState {
    const { simulation } = this.#match;
    const { game, listing } = simulation;
    return { bytes: encodeSnapshot(game, simulation), ...(listing && { listing }) };
  }

  #updateSeats(always: boolean): void {
    const { seats, simulation } = this.#match;
    const { stored } = seats;
    if (!always && presenceOf(stored) === presenceOf(this.#journal.meta)) return;
    // A newcomer may take a seat's place a frame before its leave.
    const leaveFrame = simulation.frame + +seats.owesLeaves(simulation.roster);
    this.#deliveries.noteLeavers(stored.seats, leaveFrame);
    this.#journal.update(stored);
  }

  #write({ gated, snapshot, isStill = false }: Write): void {
    const { room, seats } = this.#match;
    const journal = this.#journal;
    const hasLeaver = journal.meta.seats.some(({ id }) => !seats.get(id));
    this.#updateSeats(gated);
    if (gated) seats.rekeyed = false;
    // Someone who has left may be about to load what those effects save.
    const forEffects =
      this.#deliveries.effects.waitForState && (hasLeaver || journal.canAffordState);
    const inBatch = journal.stateIsSmall && journal.hasOpenBatch;
    if (snapshot || (forEffects && !inBatch)) journal.saveSnapshot(this.#state, isStill);
    else {
      const hasState = inBatch && (forEffects || room.port.stopsWithoutNotice);
      journal.saveBatch(hasState ? this.#state : undefined, isStill);
    }
    journal.flush({ gated });
  }
}
