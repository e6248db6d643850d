import {
  COLYSEUS,
  COMPILED,
  FLOOR,
  format,
  type Measure,
  NETPLAYJS,
  NO_ENTITIES,
  OBJECT_STEPS,
  PLAIN,
  type Results,
  ROLLBACK_NETCODE,
  SLAB,
  SLAB_AT_20,
} from "./results.ts";

export interface Verdict {
  readonly target: string;
  /** The figure nearest to the bound, or furthest past it. */
  readonly worst: string;
  readonly met: "yes" | "no";
}

/** What Rollroom holds itself to. A target of which this run measured nothing is left out. */
export function judge(results: Results, sizes: readonly number[]): Verdict[] {
  type Figure = (entities: number) => number;
  const of =
    (measure: Measure, label: string): Figure =>
    (n) =>
      results[measure]?.[label]?.[n] ?? NaN;
  const ratio =
    (measure: Measure, a: string, b: string): Figure =>
    (n) =>
      of(measure, a)(n) / of(measure, b)(n);
  const growth =
    (measure: Measure, label: string): Figure =>
    (n) =>
      of(measure, label)(n) / of(measure, label)(n / 10);
  const added =
    (label: string): Figure =>
    (n) =>
      (of("match", label)(n) - of("match", NO_ENTITIES)(n)) / of("match", OBJECT_STEPS)(n);
  const garbage = of("garbage", SLAB);

  const targets: [string, Figure, "at most" | "at least", number, from?: number, to?: number][] = [
    ["Bytes a second down", of("down", SLAB), "at most", 1000],
    ["Bytes a second up", of("up", SLAB), "at most", 150],
    ["Bytes a second up ÷ Colyseus", ratio("up", SLAB, COLYSEUS), "at most", 1.3],
    ["Rollback, slab ÷ floor, at 100", ratio("rollback", SLAB, FLOOR), "at most", 2.5, 0, 100],
    ["Rollback, slab ÷ floor, from 10,000", ratio("rollback", SLAB, FLOOR), "at most", 1.12, 1e4],
    ["Rollback, plain ÷ floor", ratio("plain", PLAIN, FLOOR), "at most", 3, 1e3, 1e4],
    ["Rollback, compiled ÷ floor", ratio("plain", COMPILED, FLOOR), "at most", 3, 1e3, 1e4],
    ["Added to a match, plain ÷ steps", added(PLAIN), "at most", 5, 1e3, 1e3],
    ["Added to a match, compiled ÷ steps", added(COMPILED), "at most", 5, 1e3, 1e3],
    ["Bytes allocated by a slab rollback", garbage, "at most", 4000],
    ["Rollback, rollback-netcode ÷ slab", ratio("rollback", ROLLBACK_NETCODE, SLAB), "at least", 1],
    [
      "Rollback, netplayjs ÷ plain, from 1,000",
      ratio("rollback", NETPLAYJS, PLAIN),
      "at least",
      30,
      1e3,
    ],
    ["Hash, plain ÷ floor", ratio("hash", PLAIN, FLOOR), "at most", 2.5],
    ["Hash, compiled ÷ floor", ratio("hash", COMPILED, FLOOR), "at most", 2.5],
    ["Room CPU, slab ÷ floor", ratio("cpu", SLAB, FLOOR), "at most", 1.25],
    ["Room CPU, 20 sends ÷ Colyseus", ratio("cpu", SLAB_AT_20, COLYSEUS), "at most", 0.8],
    ["Room CPU, Colyseus ÷ slab, at 10,000", ratio("cpu", COLYSEUS, SLAB), "at least", 8, 1e4, 1e4],
    ["Late join in ms, up to 10,000", of("join", SLAB), "at most", 100, 0, 1e4],
    ["Late join in ms, at 100,000", of("join", SLAB), "at most", 1000, 1e5, 1e5],
    ["Ten times the entities: slab rollback", growth("rollback", SLAB), "at most", 12],
    ["Ten times the entities: plain rollback", growth("rollback", PLAIN), "at most", 12],
    ["Ten times the entities: slab memory", growth("memory", SLAB), "at most", 12],
    ["Ten times the entities: plain memory", growth("memory", PLAIN), "at most", 12],
    [
      "Slab rollback, bytes allocated per added entity, from 10,000",
      (n) => Math.max(0, garbage(n) - garbage(n / 10)) / (0.9 * n),
      "at most",
      // One allocation per entity would make it 8 or more.
      0.5,
      1e4,
    ],
  ];

  return targets.flatMap(([name, figure, side, bound, from = 0, to = Infinity]) => {
    const sign = side === "at most" ? 1 : -1;
    const [n] = sizes
      .filter((n) => n >= from && n <= to && !Number.isNaN(figure(n)))
      .sort((a, b) => sign * (figure(b) - figure(a)));
    if (n === undefined) return [];
    return {
      target: `${name}: ${side} ${format(bound)}`,
      worst: `${format(figure(n))} at ${format(n)}`,
      met: sign * figure(n) <= sign * bound ? "yes" : "no",
    };
  });
}
