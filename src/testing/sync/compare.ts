import { hex } from "../../base/digest.ts";
import type { Simulation } from "../../sim/simulation.ts";
import { type Difference, differences } from "../../sim/state/diff.ts";
import { inspectState } from "../../sim/state/inspect.ts";
import type { PlainStore } from "../../sim/state/plain/options.ts";
import { plainStore, wholeStore } from "../../sim/state/plain/plain.ts";
import type { Outcome } from "./runs.ts";

const MAX_DIFFERENCES = 10;

export interface Comparison {
  readonly differences: Difference[];
  /** The states differ and their hashes do not: the store leaves something out. */
  readonly unhashed: boolean;
}

const under = (root: string, a: unknown, b: unknown): Difference[] =>
  differences(a, b).map((found) => ({ ...found, path: found.path.replace("state", root) }));

const inspected = (simulation: Simulation): unknown =>
  inspectState(simulation.game, simulation.state);

const playersOf = ({ roster }: Simulation): unknown => roster.map(({ player }) => player);
const randomOf = ({ checkpoint }: Simulation): string => checkpoint.map(hex).join("");

/** A custom state's bytes tell less than its fields do, so they are shown only for want of those. */
function preferFields(found: Difference[]): Difference[] {
  const fields = found.filter(({ path }) => !path.includes("(serialized)"));
  return fields.length ? fields : found;
}

/** The hash covers all of plain data and of a slab, but only what a serializer remembers. */
function isAllHashed({ game: { store }, state }: Simulation): boolean {
  const { registry } = store as Partial<PlainStore<unknown>>;
  const stores = registry ? [...registry.partsOf(state).values()] : [wholeStore(store)];
  return stores.every((it) => it === plainStore || it.hashesAll);
}

/** Gives a function that tells where another run of the same frame parts from `a`. */
export function comparedWith(a: Outcome, hash: number): (b: Outcome) => Comparison {
  const x = a.simulation;
  const covered = isAllHashed(x);
  let shown: unknown;
  return (b) => {
    const y = b.simulation;
    const other = y.hash();
    let inState: Difference[] = [];
    if (hash !== other || !covered) {
      shown ??= inspected(x);
      inState = preferFields(differences(shown, inspected(y)));
    }
    const found = [
      ...inState,
      ...under("effects", a.emitted, b.emitted),
      ...under("result", x.result, y.result),
      ...under("ctx.players", playersOf(x), playersOf(y)),
      ...under("ctx.random", randomOf(x), randomOf(y)),
    ];
    if (!found.length && hash !== other) found.push({ path: "hash", a: hex(hash), b: hex(other) });
    return {
      differences: found.slice(0, MAX_DIFFERENCES),
      unhashed: hash === other && inState.length > 0,
    };
  };
}

export const listDifferences = (
  found: readonly Difference[],
  aName: string,
  bName: string,
): string => found.map(({ path, a, b }) => `  ${path}: ${a} ${aName}, ${b} ${bName}`).join("\n");
