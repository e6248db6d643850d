// When a match is written, and what waits for the write.
//
//   after                                         writes                      output waits
//   a join, leave, kick, event or new seat key    the frames and the seats    yes
//   a request, at a bounded pace                  those and the state         yes
//   creation, a new epoch, the end, a shutdown    those and a snapshot        yes
//   the match has fallen asleep                   those and a snapshot        yes
//   the last player has gone                      those and a snapshot        no
//   time                                          a batch, or a snapshot      no
//
// No one may hear of a thing in the first four rows, and then find that a crash undid it.
//
// New rules cannot replay frames, so a deploy goes on from the newest stored state. A small state
// goes into every batch on a host that cannot store it as it stops, unless one has just gone. On any
// host, an effect waits for a state that is no older than its frame, so the backend hears of nothing
// that a deploy undoes.
import { TokenBucket } from "../../base/token-bucket.ts";
import { encodeSnapshot } from "../../protocol/snapshot.ts";
import type { StoredSeats, StoredState } from "../../storage/documents.ts";
import type { Journal } from "../../storage/journal.ts";
import type { Deliveries } from "../backend/deliveries.ts";
import { REQUEST_WRITE_BYTES_PER_MS, REQUEST_WRITE_MS } from "../limits.ts";
import type { MatchParts } from "../mode.ts";

interface Write {
  readonly gated: boolean;
  readonly snapshot: boolean;
  /** With the state, in whichever way is cheaper. */
  readonly state?: boolean;
  readonly isStill?: boolean;
}

const REQUEST_BURST_MS = 8 * REQUEST_WRITE_MS;

const presenceOf = ({ seats }: StoredSeats): string =>
  seats.map(({ id, awaySinceMs }) => `${id}${awaySinceMs === null}`).join();

export class Durability {
  readonly #match: MatchParts;
  readonly #journal: Journal;
  readonly #deliveries: Deliveries;
  /** In ms: how far the writes for requests may run ahead of their pace. */
  readonly #requestWrites = new TokenBucket(1, REQUEST_BURST_MS);
  /** The newest frame with a request whose receipt waits for a write; 0 if there is none. */
  #requestFrame = 0;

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

  /** Whether a request waits for `secureRequests`. */
  get owesReceipts(): boolean {
    return this.#requestFrame > 0;
  }

  /** Call it before any write of the frame that was just made, if a request went into it. */
  requestApplied(): void {
    this.#requestFrame = this.#match.simulation.frame;
  }

  /** Stores the state for the requests that wait, and so answers them, if the pace allows. */
  secureRequests(): void {
    if (!this.owesReceipts) return;
    const journal = this.#journal;
    const { room, simulation } = this.#match;
    const { nowMs } = room.clock;
    if (this.#requestWrites.has(0, nowMs)) {
      this.#write({ gated: true, snapshot: false, state: true });
      const paceMs = journal.stateSize.bytes / REQUEST_WRITE_BYTES_PER_MS;
      this.#requestWrites.spend(Math.max(REQUEST_WRITE_MS, paceMs), nowMs);
    } else if (this.#requestFrame === simulation.frame && journal.hasOpenBatch) {
      // Another write may come first, and must not store a request without its receipt.
      this.#updateSeats(true);
      journal.bindFramesToMeta();
    }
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

  #write({ gated, snapshot, state = false, isStill = false }: Write): void {
    const { room, seats } = this.#match;
    const journal = this.#journal;
    const hasLeaver = journal.meta.seats.some(({ id }) => !seats.get(id));
    this.#updateSeats(gated);
    if (gated) seats.rekeyed = false;
    // Someone who has left may be about to load what those effects save.
    const needsState =
      state || (this.#deliveries.effects.waitForState && (hasLeaver || journal.canAffordState));
    const inBatch = journal.stateIsSmall && journal.hasOpenBatch;
    if (snapshot || (needsState && !inBatch)) journal.saveSnapshot(this.#state, isStill);
    else {
      // A crowd's joins come one to a frame, and must not each pay for a state.
      const guardsDeploy = room.port.stopsWithoutNotice && !(gated && journal.stateIsFresh);
      const hasState = inBatch && (needsState || guardsDeploy);
      journal.saveBatch(hasState ? this.#state : undefined, isStill);
    }
    journal.flush({ gated });
    if (!gated) return;
    if (journal.stateFrame >= this.#requestFrame) this.#requestFrame = 0;
    for (const seat of seats.all) seat.receipts.send(journal.stateFrame);
  }
}
