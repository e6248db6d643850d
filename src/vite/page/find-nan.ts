import { differences } from "../../sim/state/diff.ts";
import { inspectState } from "../../sim/state/inspect.ts";
import { replaceChildren } from "../../sim/state/plain/kinds.ts";
import type { GameStore } from "../../sim/state/store.ts";

const MAX_PATHS = 10_000;

/** Where a state holds NaN, such as `state.players.get(3).x`. */
export function pathsOfNaN(game: { readonly store: GameStore }, state: unknown): string[] {
  // A copy with 0 for each NaN differs from the state in just those places.
  const cleaned = inspectState(game, state);
  const containers = new Set<object>();
  let hasNaN = false;
  const clean = (value: unknown): unknown => {
    if (typeof value === "object" && value) containers.add(value);
    if (!Number.isNaN(value)) return value;
    hasNaN = true;
    return 0;
  };
  clean(cleaned);
  for (const container of containers) {
    if (!(container instanceof Float64Array || container instanceof Float32Array)) {
      replaceChildren(container, clean);
    } else if (container.includes(NaN)) {
      container.set(Array.from(container, clean) as number[]);
    }
  }
  if (!hasNaN) return [];
  return differences(inspectState(game, state), cleaned, MAX_PATHS).map(({ path }) => path);
}
