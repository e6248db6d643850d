import { RollroomError } from "../../base/error.ts";
import { TokenBucket } from "../../base/token-bucket.ts";
import type { Rejected } from "../../protocol/downstream.ts";
import { framesIn, MAX_UNSETTLED_MS } from "../../protocol/limits.ts";
import type { InputEntry } from "../../sim/input/queue.ts";
import { BURST_MS } from "../../stream/limits.ts";
import type { Peer } from "../../stream/peer.ts";
import type { RoomContext } from "../context.ts";
import { REFUSALS_PER_SECOND, THROWS_PER_MINUTE } from "../limits.ts";
import type { Receipts } from "./receipts.ts";

export interface QueuedInput extends InputEntry {
  readonly seq: number;
  readonly spareMs: number;
  /** It came too late, and all but its requests were dropped. */
  readonly isStale?: boolean;
}

/** Why a command was taken out of its frame: `refused` or `game_error`. Undefined if it went in. */
export type Failure = RollroomError | undefined;

interface Answered {
  readonly peer: Peer | undefined;
  readonly receipts: Receipts;
}

/** Tells one player what became of each input, in the order that they came. */
export class Answers {
  /** Recent drops and rejections, for a client that lost the socket before it heard of them. */
  readonly dropped: number[] = [];
  readonly rejected: Rejected[] = [];
  readonly #room: RoomContext;
  readonly #seat: Answered;
  readonly #throws = new TokenBucket(THROWS_PER_MINUTE / 60_000, 60_000);
  readonly #refusals = new TokenBucket(REFUSALS_PER_SECOND / 1000, BURST_MS);
  /** An input with commands is answered once its frame is made. It is the last that a frame takes. */
  #waiting: QueuedInput | undefined;

  constructor(room: RoomContext, seat: Answered) {
    this.#room = room;
    this.#seat = seat;
  }

  applied(input: QueuedInput, frame: number): void {
    if (input.commands.length) this.#waiting = input;
    else this.#answer(input, frame, 0);
  }

  drop({ seq, spareMs }: QueuedInput): void {
    this.#room.figures.droppedInputs++;
    this.#seat.peer?.answer({ dropped: true, spareMs, lateFrames: 0, rejectedMask: 0 });
    this.#remember(this.dropped, seq);
  }

  /** Answers the input that waits. Returns whether a request of its went into the frame. */
  commands(frame: number, failures: readonly Failure[]): boolean {
    const input = this.#waiting as QueuedInput;
    const { receipts } = this.#seat;
    let mask = 0;
    for (const [i, { request }] of input.commands.entries()) {
      const failure = failures[i];
      if (request) receipts.add(request, frame, failure);
      if (!failure) continue;
      if (!request) mask |= 1 << i;
      const allowance = failure.code === "refused" ? this.#refusals : this.#throws;
      allowance.spend(1, this.#room.clock.nowMs);
    }
    receipts.send();
    if (mask) this.#remember(this.rejected, { seq: input.seq, mask });
    if (input.isStale) this.drop(input);
    else this.#answer(input, frame, mask);
    return input.commands.some(({ request }, i) => request && !failures[i]);
  }

  /** Set while the player has had too many commands taken out, and has yet to wait that out. */
  get limitError(): RollroomError | undefined {
    const { nowMs } = this.#room.clock;
    const why = !this.#throws.has(0, nowMs)
      ? `Over ${THROWS_PER_MINUTE} of this player's commands in a minute made the game throw.`
      : !this.#refusals.has(0, nowMs) &&
        `The game refused over ${REFUSALS_PER_SECOND} of this player's commands a second.`;
    return why ? new RollroomError("rate_limited", why) : undefined;
  }

  #answer({ spareMs, frame: wanted }: QueuedInput, frame: number, rejectedMask: number): void {
    this.#seat.peer?.answer({ dropped: false, spareMs, lateFrames: frame - wanted, rejectedMask });
  }

  #remember<T>(recent: T[], item: T): void {
    if (recent.push(item) > framesIn(MAX_UNSETTLED_MS, this.#room.game.tickRate)) recent.shift();
  }
}
