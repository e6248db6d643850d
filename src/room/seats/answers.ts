import { same } from "../../base/equal.ts";
import { TokenBucket } from "../../base/token-bucket.ts";
import {
  type Applied,
  encodeApplied,
  encodeDropped,
  encodeRejected,
  type Rejected,
} from "../../protocol/downstream.ts";
import { framesIn, MAX_UNSETTLED_MS } from "../../protocol/limits.ts";
import type { Values } from "../../sim/input/layout.ts";
import type { InputEntry } from "../../sim/input/queue.ts";
import type { Peer } from "../../stream/peer.ts";
import type { RoomContext } from "../context.ts";
import { THROWS_PER_MINUTE } from "../limits.ts";

export interface QueuedInput extends InputEntry {
  readonly seq: number;
  readonly spareMs: number;
}

/** Tells one player what became of each input. */
export class Answers {
  /** Recent drops and rejections, for a client that lost the socket before it heard of them. */
  readonly dropped: number[] = [];
  readonly rejected: Rejected[] = [];
  readonly #room: RoomContext;
  readonly #seat: { readonly peer: Peer | undefined };
  readonly #throws = new TokenBucket(THROWS_PER_MINUTE / 60_000, 60_000);
  /** An input with commands is answered once its frame is made. It is the last that a frame takes. */
  #waiting: (Applied & { readonly values: Values }) | undefined;

  constructor(room: RoomContext, seat: { readonly peer: Peer | undefined }) {
    this.#room = room;
    this.#seat = seat;
  }

  applied({ seq, spareMs, frame: wanted, values, commands }: QueuedInput, frame: number): void {
    const applied = { seq, spareMs, lateFrames: frame - wanted };
    if (commands.length) this.#waiting = { ...applied, values };
    else this.#seat.peer?.queue(encodeApplied(applied));
  }

  drop(seq: number): void {
    this.#room.figures.droppedInputs++;
    this.#seat.peer?.queue(encodeDropped(seq));
    this.#remember(this.dropped, seq);
  }

  /** Answers the input that waits. Returns false if its player makes the game throw too often. */
  commands(applied: readonly boolean[]): boolean {
    const { game, clock } = this.#room;
    const { peer } = this.#seat;
    const input = this.#waiting as Applied & { values: Values };
    const { seq, values } = input;
    const throws = applied.filter((wentIn) => !wentIn).length;
    const mask = applied.reduce((bits, wentIn, i) => bits | (+!wentIn << i), 0);
    const isAllThatItDid = throws === applied.length && same(values, game.layout.carry(values));
    // A page of 0.1.0 knows only of inputs that are dropped whole.
    if (isAllThatItDid && !peer?.hello?.rejections) {
      this.drop(seq);
    } else {
      if (mask) this.#remember(this.rejected, { seq, mask });
      if (mask && peer?.hello?.rejections) peer.queue(encodeRejected({ seq, mask }));
      peer?.queue(encodeApplied(input));
    }
    return !throws || this.#throws.spend(throws, clock.nowMs);
  }

  #remember<T>(recent: T[], item: T): void {
    if (recent.push(item) > framesIn(MAX_UNSETTLED_MS, this.#room.game.tickRate)) recent.shift();
  }
}
