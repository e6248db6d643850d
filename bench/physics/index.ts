import FLAT from "@dimforge/rapier2d-deterministic-compat";
import SOLID from "@dimforge/rapier3d-deterministic-compat";
import { anyGame } from "../../src/sim/game.ts";
import { type Benchmark, count, printTable } from "../benchmark.ts";
import { timeLevels } from "./levels.ts";
import { inexactFrames } from "./restores.ts";
import { timeRollback } from "./rollback.ts";
import { rubble } from "./rubble.ts";
import type { Engine } from "./scene.ts";

const ENGINES = { "2D": FLAT, "3D": SOLID } as unknown as Record<string, Engine>;
const FURTHER = 300;
/** Frames after which the stacks are still settling, and after which most are asleep. */
const MOMENTS = [10, 120];

export default {
  summary: "Times an 8-frame rollback of a Rapier world, or checks that its restores are exact.",
  options: {
    bodies: { value: "N", help: "Default: 56, then 500." },
    restores: { help: `Restores at every frame, and runs ${FURTHER} more from each.` },
    frames: { value: "N", help: "How many frames --restores covers. Default: 200." },
    scenery: { help: "Times 20 bodies on levels of 200 and of 60,000 triangles." },
  },
  async run(options) {
    if (options.scenery) return printTable("Scenery", await timeLevels(ENGINES["3D"] as Engine));
    const sizes = options.bodies ? [count(options, "bodies", 0, 2000)] : [56, 500];
    if (sizes.some((size) => size < 16)) throw new Error("--bodies must be at least 16.");
    const frames = [...Array(count(options, "frames", 200, 10_000)).keys()];
    const rows = [];
    for (const [build, engine] of Object.entries(ENGINES)) {
      for (const bodies of sizes) {
        if (options.restores) {
          const game = anyGame(rubble(engine, { bodies }));
          const inexact = await inexactFrames(game, 1, frames, FURTHER);
          if (inexact.length) process.exitCode = 1;
          rows.push({ build, bodies, restores: frames.length, inexact: inexact.length });
          continue;
        }
        for (const moment of MOMENTS) {
          rows.push({ build, ...(await timeRollback(engine, bodies, moment)) });
        }
      }
    }
    printTable(options.restores ? "Restores" : "An 8-frame rollback", rows);
  },
} satisfies Benchmark;
