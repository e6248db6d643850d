import { TokenBucket } from "../../base/token-bucket.ts";
import type { Answer, Rejected } from "../../protocol/downstream.ts";
import { framesIn, MAX_UNSETTLED_MS } from "../../protocol/limits.ts";
import type { InputEntry } from "../../sim/input/queue.ts";
import type { Peer } from "../../stream/peer.ts";
import type { RoomContext } from "../context.ts";
import { THROWS_PER_MINUTE } from "../limits.ts";

export interface QueuedInput extends InputEntry {
  readonly seq: number;
  readonly spareMs: number;
}

interface Waiting {
  readonly seq: number;
  readonly answer: Answer;
}

/** Tells one player what became of each input, in the order that they came. */
export class Answers {
  /** Recent drops and rejections, for a client that lost the socket before it heard of them. */
  readonly dropped: number[] = [];
  readonly rejected: Rejected[] = [];
  readonly #room: RoomContext;
  readonly #seat: { readonly peer: Peer | undefined };
  readonly #throws = new TokenBucket(THROWS_PER_MINUTE / 60_000, 60_000);
  /** An input with commands is answered once its frame is made. It is the last that a frame takes. */
  #waiting: Waiting | undefined;

  constructor(room: RoomContext, seat: { readonly peer: Peer | undefined }) {
    this.#room = room;
    this.#seat = seat;
  }

  applied({ seq, spareMs, frame: wanted, commands }: QueuedInput, frame: number): void {
    const answer = { dropped: false, spareMs, lateFrames: frame - wanted, rejectedMask: 0 };
    if (commands.length) this.#waiting = { seq, answer };
    else this.#seat.peer?.answer(answer);
  }

  drop({ seq, spareMs }: QueuedInput): void {
    this.#room.figures.droppedInputs++;
    this.#seat.peer?.answer({ dropped: true, spareMs, lateFrames: 0, rejectedMask: 0 });
    this.#remember(this.dropped, seq);
  }

  /** Answers the input that waits. Returns false if its player makes the game throw too often. */
  commands(applied: readonly boolean[]): boolean {
    const { seq, answer } = this.#waiting as Waiting;
    const throws = applied.filter((wentIn) => !wentIn).length;
    const mask = applied.reduce((bits, wentIn, i) => bits | (+!wentIn << i), 0);
    if (mask) this.#remember(this.rejected, { seq, mask });
    this.#seat.peer?.answer({ ...answer, rejectedMask: mask });
    return !throws || this.#throws.spend(throws, this.#room.clock.nowMs);
  }

  /** The player has made the game throw too often, and has yet to wait that out. */
  get isOverLimit(): boolean {
    return !this.#throws.has(0, this.#room.clock.nowMs);
  }

  #remember<T>(recent: T[], item: T): void {
    if (recent.push(item) > framesIn(MAX_UNSETTLED_MS, this.#room.game.tickRate)) recent.shift();
  }
}
