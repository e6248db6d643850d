import type { Early } from "../../protocol/downstream.ts";
import { applyPatch, type InputLayout } from "../../sim/input/layout.ts";
import type { InputEntry } from "../../sim/input/queue.ts";

/** Other players' inputs that the room passed on before their frames. They make guesses right. */
export class EarlyInputs {
  readonly #layout: InputLayout;
  /** By frame, and then by player id. */
  readonly #frames = new Map<number, Map<number, InputEntry[]>>();

  constructor(layout: InputLayout) {
    this.#layout = layout;
  }

  add({ playerId, frame, patch, seen }: Early): void {
    const values = applyPatch(this.#layout.neutral, patch);
    const players = this.#frames.get(frame) ?? new Map<number, InputEntry[]>();
    const entry = { frame, values, commands: [], seen };
    players.set(playerId, [...(players.get(playerId) ?? []), entry]);
    this.#frames.set(frame, players);
  }

  at(frame: number): ReadonlyMap<number, readonly InputEntry[]> | undefined {
    return this.#frames.get(frame);
  }

  forgetUpTo(frame: number): void {
    for (const held of this.#frames.keys()) if (held <= frame) this.#frames.delete(held);
  }
}
