import type { Early } from "../../protocol/downstream.ts";
import { applyPatch, type InputLayout } from "../../sim/input/layout.ts";
import type { InputEntry } from "../../sim/input/queue.ts";

/** Other players' inputs that the room passed on before their frames. They make guesses right. */
export class EarlyInputs {
  readonly #layout: InputLayout;
  #entries: (InputEntry & { readonly playerId: number })[] = [];

  constructor(layout: InputLayout) {
    this.#layout = layout;
  }

  add({ playerId, frame, patch, seen }: Early): void {
    const values = applyPatch(this.#layout.neutral, patch);
    this.#entries.push({ playerId, frame, values, commands: [], seen });
  }

  /** It is asked about every player on every predicted frame, so finding none allocates nothing. */
  of(playerId: number, frame: number): InputEntry[] | undefined {
    let found: InputEntry[] | undefined;
    for (const entry of this.#entries) {
      if (entry.playerId === playerId && entry.frame === frame) found = [...(found ?? []), entry];
    }
    return found;
  }

  forgetUpTo(frame: number): void {
    this.#entries = this.#entries.filter((entry) => entry.frame > frame);
  }
}
