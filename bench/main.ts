// Runs one benchmark, by name. bench/README.md has their methods.
import { parseArgs } from "node:util";
import { type Benchmark, machine } from "./benchmark.ts";

// Each is loaded only when it is asked for, so that none pays for another's dependencies.
const BENCHMARKS: Record<string, () => Promise<{ default: Benchmark }>> = {
  cluster: () => import("./cluster/index.ts"),
  crowd: () => import("./crowd/index.ts"),
  "crowd-joins": () => import("./crowd/joins.ts"),
  datagrams: () => import("./datagrams/index.ts"),
  duels: () => import("./duels.ts"),
  hits: () => import("./hits.ts"),
  lag: () => import("./lag/index.ts"),
  load: () => import("./load/index.ts"),
  lobby: () => import("./peers/lobby/index.ts"),
  pairing: () => import("./pairing.ts"),
  physics: () => import("./physics/index.ts"),
  replay: () => import("./replay.ts"),
  sleep: () => import("./sleep.ts"),
  "slow-device": () => import("./slow-device/index.ts"),
  "small-rooms": () => import("./peers/small-rooms.ts"),
  "state-mode": () => import("./peers/state-mode.ts"),
  view: () => import("./view/index.ts"),
  peers: () => import("./peers/index.ts"),
};
const DEFAULT = "peers";

function help(name: string, { summary, options }: Benchmark): string {
  const rows = Object.entries(options).map(
    ([key, { value = "", help }]) => `  ${`--${key} ${value}`.padEnd(22)}${help}`,
  );
  return [`Usage: npm run bench -- ${name} [options]`, summary, ...rows].join("\n");
}

async function main(argv: string[]): Promise<void> {
  const [name = DEFAULT, ...args] = argv[0]?.startsWith("-") ? [DEFAULT, ...argv] : argv;
  const choices = `The benchmarks are: ${Object.keys(BENCHMARKS).join(", ")}.`;
  const load = Object.hasOwn(BENCHMARKS, name) ? BENCHMARKS[name] : undefined;
  if (!load) throw new Error(`There is no benchmark "${name}". ${choices}`);
  const { default: benchmark } = await load();
  if (args.includes("--help")) return console.log(`${help(name, benchmark)}\n${choices}`);
  const types = Object.entries(benchmark.options).map(([key, { value }]) => [
    key,
    { type: value ? "string" : "boolean" },
  ]);
  const { values } = parseArgs({ args, options: Object.fromEntries(types) });
  console.log(machine());
  await benchmark.run(
    Object.fromEntries(Object.entries(values).map(([key, value]) => [key, String(value)])),
  );
}

await main(process.argv.slice(2)).catch((error: Error) => {
  // A mistake of the user's needs no stack.
  const mistake = error.constructor === Error || "code" in error;
  console.error(mistake ? error.message : error);
  process.exit(1);
});
