import type { Welcome } from "../../protocol/downstream.ts";
import { MAX_INPUT_AGE_MS } from "../../protocol/limits.ts";
import type { InputMessage } from "../../protocol/upstream.ts";
import { type InputLayout, patchBetween } from "../../sim/input/layout.ts";
import type { InputEntry } from "../../sim/input/queue.ts";
import type { ViewStamp } from "../../sim/input/stamp.ts";
import type { Sample } from "./sampler.ts";

interface PendingInput extends InputEntry {
  /** 0 until the input is sent on the current socket. */
  seq: number;
  /** When the client's clock reached the frame on which it was sampled. */
  readonly dueMs: number;
  /** Whether its arrival measures the connection: not if it waited for a socket. */
  timely: boolean;
  /** It has nothing new but the stamp of a button that is still held. */
  readonly renews?: boolean | undefined;
  /** Whether the current prediction has used it. */
  guessed?: boolean;
}

/** The player's inputs, from sampling until the room has applied or dropped each, exactly once. */
export class Outbox {
  entries: PendingInput[] = [];
  /** The newest stamp among the inputs that have been settled. */
  settledStamp: ViewStamp | undefined;
  readonly #layout: InputLayout;
  readonly #drop: (sample: Sample) => void;
  #seq = 0;

  constructor(layout: InputLayout, drop: (sample: Sample) => void) {
    this.#layout = layout;
    this.#drop = drop;
  }

  /** Sends what is unsent, or without a socket lets go of what has waited too long. */
  flush(nowMs: number, send?: (input: InputMessage) => void): void {
    this.#remove(
      ({ seq, dueMs }) => !seq && nowMs - dueMs > MAX_INPUT_AGE_MS,
      () => true,
    );
    for (const entry of this.entries) {
      if (entry.seq) continue;
      if (send) {
        entry.seq = ++this.#seq;
        send({ ...entry, patch: patchBetween(this.#layout.neutral, entry.values) });
      } else {
        entry.timely = false;
      }
    }
  }

  /** Takes out the input that the room has answered. The room answers in order. */
  settle(): PendingInput | undefined {
    const entry = this.entries[0]?.seq ? this.entries.shift() : undefined;
    this.settledStamp = entry?.seen ?? this.settledStamp;
    return entry;
  }

  /** On a new socket. The room's clock may have stood still, so nothing is aimed past `frame`. */
  resume({ settledSeq, dropped }: Welcome, frame: number): void {
    this.#remove(
      ({ seq }) => seq > 0 && seq <= settledSeq,
      ({ seq }) => dropped.includes(seq),
    );
    this.#seq = settledSeq;
    for (const entry of this.entries) {
      entry.seq = 0;
      entry.timely = false;
      entry.frame = Math.min(entry.frame, frame);
    }
  }

  /** After a reset nobody knows what became of inputs that were sent, so none is sent again. */
  clear(): void {
    this.#remove(
      () => true,
      ({ seq }) => !seq,
    );
  }

  #remove(goes: (entry: PendingInput) => boolean, isLost: (entry: PendingInput) => boolean): void {
    const gone = this.entries.filter(goes);
    this.entries = this.entries.filter((entry) => !goes(entry));
    for (const entry of gone) if (isLost(entry)) this.#drop(entry);
  }
}
