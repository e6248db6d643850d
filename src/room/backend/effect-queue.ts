import { Reader, Writer } from "../../base/bytes.ts";
import { messageOf } from "../../base/error.ts";
import type { Emission } from "../../sim/effect.ts";
import { effectCodecOf } from "../../sim/state/plain/plain.ts";
import type { StoredEffect, StoredEffects } from "../../storage/documents.ts";
import type { Journal } from "../../storage/journal.ts";
import type { RoomContext } from "../context.ts";
import { MAX_WAITING_EFFECT_BYTES, MAX_WAITING_EFFECTS } from "../limits.ts";

/** A stored list may be only so long. */
const EFFECTS_PER_DOCUMENT = 1024;

const nameOf = ({ order }: StoredEffects): string => `effects:${order}`;

/**
 * The effects that the server's `onEffect` has yet to take. Each is stored in the same write as its
 * frame, so it outlives a crash exactly when its frame does.
 */
export class EffectQueue {
  readonly #room: RoomContext;
  readonly #journal: Journal;
  /** Oldest first. */
  readonly #stored: StoredEffects[];
  /** How many of the oldest batch were delivered. After a restart they are delivered again. */
  #taken = 0;
  #unstored: StoredEffect[] = [];
  #count = 0;
  #bytes = 0;
  #dropped = 0;
  #lastOrder: number;
  readonly #beforeStoring: () => void;

  constructor(
    room: RoomContext,
    journal: Journal,
    stored: readonly StoredEffects[],
    beforeStoring: () => void,
  ) {
    this.#beforeStoring = beforeStoring;
    this.#lastOrder = stored.at(-1)?.order ?? 0;
    this.#room = room;
    this.#journal = journal;
    this.#stored = [...stored];
    for (const { effects } of stored) for (const effect of effects) this.#tally(effect, 1);
  }

  /** When the oldest effect that waits was stored. */
  get oldestAtMs(): number | undefined {
    return this.#stored[0]?.atMs;
  }

  /** Of the oldest effect that waits. */
  get oldestFrame(): number {
    return (this.#stored[0]?.effects[this.#taken] ?? this.#unstored[0])?.frame ?? Infinity;
  }

  /** Whether an effect is newer than every stored state. */
  get waitForState(): boolean {
    const newest = this.#unstored.at(-1) ?? this.#stored.at(-1)?.effects.at(-1);
    return !!newest && !this.isFinal(newest);
  }

  /** Whether no deploy can undo its frame any more. An epoch starts with a snapshot. */
  isFinal({ epoch, frame }: StoredEffect): boolean {
    const { meta, stateFrame } = this.#journal;
    return frame <= stateFrame || epoch < meta.epoch || !!meta.end;
  }

  /** The match goes on from `frame`, so later effects never happened. */
  dropAfter(frame: number): void {
    const isUndone = (batch: StoredEffects | undefined): boolean => {
      const [first] = batch?.effects ?? [];
      return !!first && first.frame > frame && !this.isFinal(first);
    };
    while (isUndone(this.#stored.at(-1))) {
      const batch = this.#stored.pop() as StoredEffects;
      for (const effect of batch.effects) this.#tally(effect, -1);
      this.#journal.remove(nameOf(batch), batch);
    }
  }

  /** Keeps those of a committed frame's effects that the server has named. */
  add(frame: number, emitted: readonly Emission[]): void {
    const { game, port } = this.#room;
    for (const [index, { name, data }] of emitted.entries()) {
      if (!port.backend.effects.includes(name)) continue;
      this.#journal.companion = this.#store;
      const writer = new Writer();
      effectCodecOf(game.store).write(writer, data);
      const isFull =
        this.#count >= MAX_WAITING_EFFECTS ||
        this.#bytes + writer.length > MAX_WAITING_EFFECT_BYTES;
      if (isFull) {
        this.#dropped++;
        continue;
      }
      const effect = {
        epoch: this.#journal.meta.epoch,
        frame,
        index,
        name,
        bytes: writer.finish(),
      };
      this.#unstored.push(effect);
      this.#tally(effect, 1);
    }
  }

  /** Adds the new effects to the write that the journal is about to make. */
  readonly #store = (): void => {
    const { clock, log } = this.#room;
    if (this.#dropped) {
      const message = "Too many effects wait for onEffect, so these will never reach it.";
      log("error", "effects_dropped", { count: this.#dropped, message });
      this.#dropped = 0;
    }
    while (this.#unstored.length) {
      const order = ++this.#lastOrder;
      const effects = this.#unstored.splice(0, EFFECTS_PER_DOCUMENT);
      const batch = { order, atMs: clock.wallMs, effects };
      this.#journal.put(nameOf(batch), batch);
      this.#stored.push(batch);
    }
    this.#beforeStoring();
  };

  /** The oldest stored effect, skipping those that today's server no longer names or cannot read. */
  peek(): (StoredEffect & { readonly data: unknown }) | undefined {
    const { game, port, log } = this.#room;
    for (; this.#stored[0]; this.shift()) {
      const effect = this.#stored[0].effects[this.#taken] as StoredEffect;
      try {
        if (!port.backend.effects.includes(effect.name)) {
          throw new Error(`onEffect no longer names "${effect.name}".`);
        }
        return { ...effect, data: effectCodecOf(game.store).read(new Reader(effect.bytes)) };
      } catch (thrown) {
        log("error", "effects_dropped", { count: 1, message: messageOf(thrown) });
      }
    }
    return undefined;
  }

  shift(): void {
    const batch = this.#stored[0] as StoredEffects;
    this.#tally(batch.effects[this.#taken++] as StoredEffect, -1);
    if (this.#taken < batch.effects.length) return;
    this.#taken = 0;
    this.#stored.shift();
    this.#journal.remove(nameOf(batch), batch);
  }

  #tally({ bytes }: StoredEffect, sign: number): void {
    this.#count += sign;
    this.#bytes += sign * bytes.length;
  }
}
