// A crowd that joins one room, and returns after a crash. bench/crowd/README.md has the method.
import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { TICK_RATE } from "../../examples/blobs/rules/world.ts";
import { Crowd } from "../../src/cli/load/crowd.ts";
import { LightClient } from "../../src/cli/load/light-client.ts";
import { Tally } from "../../src/cli/load/tally.ts";
import { prepare } from "../../src/sim/game.ts";
import { freePort, scratchFolder } from "../../test/support/processes.ts";
import { type Benchmark, count, printTable, type Row } from "../benchmark.ts";
import { Child } from "../child-process.ts";
import { bundleChild } from "./bundle.ts";
import { CASES, type Case, casesOf, ROOM_ID as roomId, roomOptionsOf } from "./cases.ts";
import { gameOf } from "./games.ts";
import type { Calls } from "./joins-child.ts";

const ARRIVE_WITHIN_MS = 10_000;
const DOWN_MS = 500;
/** Frames are watched for this long after the last player is in. */
const AFTER_MS = 1000;

async function measure(script: string, it: Case, players: number): Promise<Row[]> {
  const [folder, port] = [scratchFolder(), await freePort()];
  const game = gameOf(it);
  await prepare(game);
  const watchers = new Crowd(game);
  const others = new Child<Calls>(script);
  let server = new Child<Calls>(script);

  async function rowOf(what: string, comeIn: () => Promise<void>): Promise<Row> {
    const startMs = performance.now();
    watchers.tally = new Tally();
    await comeIn();
    const seconds = (performance.now() - startMs) / 1000;
    await sleep(AFTER_MS);
    return {
      players: `${players} ${what}`,
      "all in": `${seconds.toFixed(1)} s`,
      "by the server's CPU": (await server.call("worstLatenessMs")).toFixed(0),
      "as a player saw it": watchers.tally.frameDelays.quantile(1).toFixed(0),
    };
  }

  try {
    const url = await server.call("serve", it, port, folder.path);
    const framesPerSend = TICK_RATE / (roomOptionsOf(it).sendRateHz ?? TICK_RATE);
    await new LightClient(watchers, { url, roomId, timed: true, framesPerSend }).joined;
    await sleep(AFTER_MS);
    const arrived = await rowOf("arrive", () =>
      others.call("arrive", it, url, players - 1, ARRIVE_WITHIN_MS),
    );
    await server.stop();
    await sleep(DOWN_MS);
    server = new Child<Calls>(script);
    await server.call("serve", it, port, folder.path);
    return [arrived, await rowOf("return", () => others.call("comeBack"))];
  } finally {
    watchers.leave();
    await Promise.all([others.stop(), server.stop()]).finally(folder.remove);
  }
}

export default {
  summary: "How late frames get while a crowd joins a room, and while it returns after a crash.",
  options: {
    players: { value: "N", help: "the size of the crowd (200)" },
    cases: { value: "A,B", help: `some of ${Object.keys(CASES).join(", ")}` },
  },
  async run(options) {
    if (!process.threadCpuUsage) throw new Error("This benchmark needs Node 24.");
    const players = count(options, "players", 200, 256);
    if (players < 2) throw new Error("--players must be at least 2.");
    const names = casesOf(options.cases ?? "default,lag,state-interest");
    const script = `.cache/crowd-joins-${process.pid}.mjs`;
    const rows: Row[] = [];
    try {
      await bundleChild("joins-child.ts", ".", script);
      for (const name of names) {
        const measured = await measure(script, CASES[name] as Case, players);
        rows.push(...measured.map((row) => ({ case: name, ...row })));
      }
    } finally {
      rmSync(script, { force: true });
    }
    printTable("The latest frame, in ms", rows);
  },
} satisfies Benchmark;
