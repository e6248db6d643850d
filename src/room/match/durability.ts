// When a match is written, and what waits for the write.
//
//   after                                         writes                      output waits
//   a join, leave, kick, event or new seat key    the frames and the seats    yes
//   creation, a new epoch, the end, a shutdown    those and a snapshot        yes
//   the last player has gone                      those and a snapshot        no
//   time                                          a batch, or a snapshot      no
//
// No one may hear of a thing in the first two rows, and then find that a crash undid it.
import { encodeSnapshot } from "../../protocol/snapshot.ts";
import type { StoredSeats } from "../../storage/documents.ts";
import type { Journal } from "../../storage/journal.ts";
import type { Players } from "../backend/players.ts";
import type { MatchParts } from "../mode.ts";

const presenceOf = ({ seats }: StoredSeats): string =>
  seats.map(({ id, awaySinceMs }) => `${id}${awaySinceMs === null}`).join();

export class Durability {
  readonly #match: MatchParts;
  readonly #journal: Journal;
  readonly #players: Players;

  constructor(match: MatchParts, journal: Journal, players: Players) {
    this.#match = match;
    this.#journal = journal;
    this.#players = players;
  }

  /** Stores the frames and the seats before anything more is sent. */
  secureChanges(): void {
    this.#write({ gated: true, snapshot: false });
  }

  /** The same, with a snapshot. */
  secureMatch(): void {
    this.#write({ gated: true, snapshot: true });
  }

  /** Stores the frames and who is present, while play goes on. */
  saveChanges(): void {
    this.#write({ gated: false, snapshot: false });
  }

  /** The same, with a snapshot. */
  saveMatch(): void {
    this.#write({ gated: false, snapshot: true });
  }

  /** `isStill`: no one is doing anything in the match. */
  saveIfDue(isStill: boolean): void {
    const journal = this.#journal;
    if (journal.batchDue(isStill)) this.#write({ gated: false, snapshot: journal.snapshotDue });
  }

  #write({ gated, snapshot }: { gated: boolean; snapshot: boolean }): void {
    const { seats, simulation } = this.#match;
    const journal = this.#journal;
    const { stored } = seats;
    if (gated || presenceOf(stored) !== presenceOf(journal.meta)) {
      this.#players.noteLeavers(stored.seats);
      journal.update(stored);
    }
    if (gated) seats.rekeyed = false;
    if (snapshot) journal.saveSnapshot(simulation, encodeSnapshot(simulation.game, simulation));
    journal.flush({ gated });
  }
}
