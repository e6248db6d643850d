// Rollroom beside its peers, and beside the least that each job can cost. bench/peers/README.md has
// the method.
import { writeFileSync } from "node:fs";
import { type Benchmark, count, machine, printTable } from "../benchmark.ts";
import { drawChart } from "./chart.ts";
import { type Contenders, runJoins, runRooms, runTrials } from "./measure.ts";
import { setUp } from "./processes.ts";
import {
  COLYSEUS,
  COMPILED,
  FLOOR,
  format,
  MEASURES,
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
import { judge } from "./targets.ts";

const SIZES = [100, 1000, 10_000, 100_000];
const CHART = "docs/benchmark.svg";

/** Each is a row of the tables of bytes and room CPU. */
const ROOMS: Contenders = {
  [SLAB]: ["rollroom-sockets", "defaults"],
  [SLAB_AT_20]: ["rollroom-sockets", "twentySends"],
  [FLOOR]: ["floor", "sockets"],
  [COLYSEUS]: ["colyseus", "sockets"],
};

const JOINS: Contenders = {
  [SLAB]: ["rollroom-sockets", "defaults"],
  [COLYSEUS]: ["colyseus", "sockets"],
};

const TRIALS = {
  rollback: {
    [SLAB]: ["rollroom", "slabRollback"],
    [FLOOR]: ["floor", "rollback"],
    [ROLLBACK_NETCODE]: ["rollback-netcode", "rollback"],
    [PLAIN]: ["rollroom", "plainRollback"],
    [NETPLAYJS]: ["netplayjs", "rollback"],
  },
  plain: {
    [PLAIN]: ["rollroom", "plainRollback"],
    [COMPILED]: ["rollroom", "compiledRollback"],
    [OBJECT_STEPS]: ["floor", "rollbackSteps"],
    [FLOOR]: ["floor", "rollback"],
  },
  match: {
    [PLAIN]: ["rollroom", "plainMatch"],
    [COMPILED]: ["rollroom", "compiledMatch"],
    [NO_ENTITIES]: ["rollroom", "emptyMatch"],
    [OBJECT_STEPS]: ["floor", "matchSteps"],
  },
  hash: {
    [PLAIN]: ["rollroom", "plainHash"],
    [COMPILED]: ["rollroom", "compiledHash"],
    [FLOOR]: ["floor", "hash"],
  },
  memory: { [SLAB]: ["rollroom", "slabMemory"], [PLAIN]: ["rollroom", "plainMemory"] },
  garbage: { [SLAB]: ["rollroom", "slabGarbage"] },
} satisfies { [M in Measure]?: Contenders };

const PARTS = ["room", "join", "rollback", "plain", "match", "hash", "memory", "garbage"] as const;
type Part = (typeof PARTS)[number];

/** The items of a list such as "a, B", each of which must be among `choices`. */
function choose<T>(option: string, list: string | undefined, choices: readonly T[]): readonly T[] {
  if (list === undefined) return choices;
  const chosen = list.split(",").map((word) => {
    const choice = choices.find((it) => `${it}` === word.trim().toLowerCase());
    if (choice !== undefined) return choice;
    throw new Error(`--${option} takes a list of ${choices.join(", ")}, not "${word}".`);
  });
  return choices.filter((choice) => chosen.some((it) => it === choice));
}

async function runPart(part: Part, entities: number, forMs: number, into: Results): Promise<void> {
  const note = (measure: Measure, label: string, value: number): void => {
    into[measure] = { ...into[measure], [label]: { ...into[measure]?.[label], [entities]: value } };
  };
  if (part === "room") {
    for (const [label, figures] of await runRooms(ROOMS, entities, forMs)) {
      for (const [key, value] of Object.entries(figures)) note(key as Measure, label, value);
    }
  } else if (part === "join") {
    for (const [label, address] of Object.entries(JOINS)) {
      note(part, label, await runJoins(address, entities));
    }
  } else {
    const figures = await runTrials(TRIALS[part], entities, 0.4 * forMs);
    for (const [label, value] of Object.entries(figures)) note(part, label, value);
  }
}

function printResults(results: Results, sizes: readonly number[]): void {
  for (const [measure, rows] of Object.entries(results)) {
    printTable(
      MEASURES[measure as Measure],
      Object.entries(rows).map(([label, series]) => ({
        entities: label,
        // The space keeps "100" from being a numeric key, which would come first.
        ...Object.fromEntries(sizes.map((n) => [`${format(n)} `, format(series[n] as number)])),
      })),
    );
  }
}

export default {
  summary: `Rollroom, Colyseus, netplayjs and rollback-netcode on one game. A whole run draws ${CHART}.`,
  options: {
    only: { value: "PARTS", help: `any of ${PARTS.join(",")}; "room" is bytes and CPU` },
    entities: { value: "SIZES", help: `any of ${SIZES.join(",")}` },
    seconds: {
      value: "N",
      help: "to measure a room, after 4N to warm up; 2N/5 for other figures (5)",
    },
    json: { value: "FILE", help: "write the JSON to a file, and do not print it" },
  },
  async run(options) {
    const parts = choose("only", options.only, PARTS);
    const sizes = choose("entities", options.entities, SIZES);
    const forMs = 1000 * count(options, "seconds", 5, 600);
    await setUp();

    const results: Results = {};
    for (const part of parts) {
      for (const entities of sizes) {
        console.error(`Measuring ${part} at ${format(entities)} entities.`);
        await runPart(part, entities, forMs, results);
      }
    }

    const targets = judge(results, sizes);
    printResults(results, sizes);
    if (targets.length)
      printTable(
        "Targets",
        targets.map((verdict) => ({ ...verdict })),
      );
    const json = JSON.stringify({ machine: machine(), results, targets });
    if (options.json) writeFileSync(options.json, `${json}\n`);
    else console.log(`\n${json}`);
    if (parts.length === PARTS.length && sizes.length === SIZES.length) {
      writeFileSync(CHART, drawChart(results, sizes, machine()));
      console.error(`Drew ${CHART}.`);
    }
  },
} satisfies Benchmark;
