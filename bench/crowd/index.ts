// One room of up to 200 players. bench/crowd/README.md has the method.
import { mkdirSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { type Benchmark, count, printTable, type Row } from "../benchmark.ts";
import { BUILT, setUp } from "../peers/processes.ts";
import { inBrowser, SLOWDOWN } from "./browser.ts";
import { bundleChild } from "./bundle.ts";
import { CASES, type Case, casesOf, listOf } from "./cases.ts";
import { inChild, inVirtualTime, onSockets } from "./measure.ts";

const NAMES = Object.keys(CASES);

export default {
  summary: "A room of up to 200 players in a game like agar.io: CPU, bytes and a join's size.",
  options: {
    players: { value: "N,N", help: "the sizes of the room (16,50,100,200)" },
    cases: { value: "A,B", help: `some of ${NAMES.join(", ")}` },
    beside: { value: "FOLDER", help: "also measures another checkout of this repository" },
    seconds: { value: "N", help: "to measure each row (5)" },
    "warm-up": { value: "N", help: "seconds before that (5)" },
    "room-only": { help: "leaves the measured client out" },
    sockets: { help: "measures the room alone, in real time and on real sockets" },
    colyseus: { help: "the same, and also Colyseus with a StateView for each player" },
    browser: { help: `counts the example's draws in a Chromium that is slowed ${SLOWDOWN} times` },
    profile: { value: "FOLDER", help: "writes a .cpuprofile of each room and client there" },
  },
  async run(options) {
    const sizes = listOf(options.players ?? "16,50,100,200").map((players) =>
      count({ players }, "players", 0, 256),
    );
    if (sizes.includes(1)) throw new Error("--players must be at least 2.");
    const names = casesOf(options.cases ?? NAMES.join());
    const forMs = 1000 * count(options, "seconds", 5, 600);
    const warmUpMs = 1000 * count(options, "warm-up", 5, 600);
    const { beside, profile } = options;
    if (profile) mkdirSync(profile, { recursive: true });
    const built = resolve(`.cache/crowd-${process.pid}`);
    const checkouts = Object.entries({ this: ".", ...(beside && { other: beside.trim() }) });
    const rows: Row[] = [];

    async function measure(name: string, players: number, code: string, script: string) {
      const it = CASES[name] as Case;
      console.error(`Measuring ${name} with ${players} players: ${code}.`);
      const prefix = profile && resolve(profile, `${name}-${players}-${code}`);
      const run = { players, warmUpMs, forMs, profile: prefix };
      const figures = await (options.sockets || options.colyseus
        ? onSockets(script, it, run)
        : inVirtualTime(script, it, run, !options["room-only"]));
      rows.push({ case: name, players, code, ...figures });
    }

    try {
      if (options.colyseus) await setUp();
      const file = options.browser ? "example-child.ts" : "child.ts";
      for (const [code, folder] of checkouts)
        await bundleChild(file, folder, `${built}/${code}.mjs`);
      for (const players of sizes) {
        if (options.browser) {
          const run = { players, warmUpMs, forMs, profile: undefined };
          rows.push({ players, ...(await inBrowser(`${built}/this.mjs`, run)) });
          continue;
        }
        for (const name of names) {
          for (const [code] of checkouts) {
            const script = `${built}/${code}.mjs`;
            const canRun =
              !CASES[name]?.hasInterest || (await inChild(script, (it) => it.call("hasInterest")));
            if (canRun) await measure(name, players, code, script);
          }
        }
        if (!options.colyseus) continue;
        await measure("state-filter", players, "colyseus", `${BUILT}/contenders/colyseus-crowd.js`);
      }
    } finally {
      rmSync(built, { recursive: true, force: true });
    }
    printTable(options.browser ? "Draws" : "CPU in ms a second, and bytes for one player", rows);
  },
} satisfies Benchmark;
