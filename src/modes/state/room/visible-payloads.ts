import { toJson } from "../../../base/json.ts";
import type { Player } from "../../../sim/game-types.ts";
import { MAX_PAYLOAD_BYTES } from "../../../sim/limits.ts";
import type { Simulation } from "../../../sim/simulation.ts";
import type { Compressor } from "../../../stream/compressor.ts";
import { RoomPayload } from "../../../stream/payload.ts";
import type { Visibility } from "./visibility.ts";

export const visiblePayloadJson = (seen: unknown): string =>
  toJson("bad_state", "What payloadVisibleTo returned", seen, MAX_PAYLOAD_BYTES);

/**
 * Whether two results of the filter have the same JSON, judged without reading far. The payload is
 * frozen, so a filter that passes it on, or picks from its fields, gives the same objects each time.
 */
function isSameSelection(a: unknown, b: unknown): boolean {
  const isSame = (x: unknown, y: unknown): boolean => x === y && Object.isFrozen(x);
  if (isSame(a, b)) return true;
  if (![a, b].every((it) => it && Object.getPrototypeOf(it) === Object.prototype)) return false;
  const [inA, inB] = [Object.entries(a as object).flat(), Object.entries(b as object).flat()];
  return inA.length === inB.length && inA.every((it, i) => isSame(it, inB[i]));
}

/** Each viewer's payload. Those who see the same share one, which is written and compressed once. */
export class VisiblePayloads {
  readonly #visibility: Visibility;
  readonly #compressor: Compressor;
  /** By player id; null: spectators. */
  readonly #byViewer = new Map<number | null, RoomPayload>();
  #last: { readonly seen: unknown; readonly payload: RoomPayload } | undefined;

  constructor(visibility: Visibility, compressor: Compressor) {
    this.#visibility = visibility;
    this.#compressor = compressor;
  }

  of(simulation: Simulation, player: Player | null): RoomPayload {
    const id = player?.id ?? null;
    const payload = this.#byViewer.get(id) ?? this.#make(simulation, player);
    this.#byViewer.set(id, payload);
    this.#forgetLeavers(simulation);
    return payload;
  }

  #make(simulation: Simulation, player: Player | null): RoomPayload {
    const seen = this.#visibility.payload(simulation, player);
    if (this.#last && isSameSelection(this.#last.seen, seen)) return this.#last.payload;
    const json = visiblePayloadJson(seen);
    const known = [...this.#byViewer.values()].find((it) => it.json === json);
    const payload = known ?? new RoomPayload(json, this.#compressor);
    // A filter may return one object of its own each time, with other fields.
    const isRecord = !!seen && Object.getPrototypeOf(seen) === Object.prototype;
    this.#last = { seen: isRecord ? { ...seen } : seen, payload };
    return payload;
  }

  #forgetLeavers({ roster }: Simulation): void {
    for (const [id, payload] of this.#byViewer) {
      if (id === null || roster.some(({ player }) => player.id === id)) continue;
      this.#byViewer.delete(id);
      if (![this.#last?.payload, ...this.#byViewer.values()].includes(payload)) payload.cancel();
    }
  }
}
