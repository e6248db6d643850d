import { type Benchmark, chosen, count, printTable } from "../benchmark.ts";
import { canStore } from "../load/hosts.ts";
import { rehearse } from "../load/script.ts";
import { INPUTS_OPTION, recordingOf } from "../recording.ts";
import { commits } from "./commits.ts";
import { cost } from "./cost.ts";
import { gaps } from "./gaps.ts";
import { SETUPS, type SetupName } from "./setups.ts";

const PARTS = ["cost", "gaps", "commits"] as const;
const NAMES = Object.keys(SETUPS) as SetupName[];

export default {
  summary: "Arena rooms on a cluster, beside Colyseus. It needs Linux, initdb and redis-server.",
  options: {
    part: { value: "LIST", help: `Any of ${PARTS.join(",")}. Default: all.` },
    setup: { value: "LIST", help: `Any of ${NAMES.join(",")}. Default: all.` },
    host: { value: "NAME", help: "bun, deno or node. Default: bun." },
    sends: { value: "RATE", help: "Rollroom's sendRateHz. Default: 20, as Colyseus's." },
    rooms: {
      value: "COUNT",
      help: "Default: 40; 100 for commits.",
    },
    seconds: {
      value: "COUNT",
      help: "Of each measurement. Default: 5; 20 for commits.",
    },
    rounds: { value: "COUNT", help: "For cost, and of each signal for gaps. Default: 3." },
    inputs: INPUTS_OPTION,
  },
  async run(options) {
    if (process.platform !== "linux") throw new Error("This benchmark reads Linux's /proc.");
    const parts = chosen("part", options.part ?? PARTS.join(), PARTS);
    const setups = chosen("setup", options.setup ?? NAMES.join(), NAMES);
    const [runtime = "bun"] = chosen("host", options.host ?? "bun", [
      "bun",
      "deno",
      "node",
    ] as const);
    if (!(await canStore(runtime))) throw new Error("This Node has no SQLite. Use 22.13 or later.");
    const sendRateHz = Number(chosen("sends", options.sends ?? "20", ["10", "20", "30", "60"])[0]);
    const rooms = (usual: number) => count(options, "rooms", usual, 1000);
    const seconds = (usual: number) => count(options, "seconds", usual, 600);
    const rounds = count(options, "rounds", 3, 100);
    const settings = { runtime, sendRateHz, script: await rehearse(recordingOf(options)) };

    if (parts.includes("cost")) {
      const plan = { rooms: rooms(40), seconds: seconds(5), rounds };
      const rows = await cost(setups, settings, plan);
      printTable(`Shares of a core for ${plan.rooms} rooms of eight: median (least to most)`, rows);
    }
    if (parts.includes("gaps")) {
      const rows = await gaps(settings, rooms(40), rounds);
      printTable(`When a process with ${rooms(40)} rooms of eight stops`, rows);
    }
    if (parts.includes("commits")) {
      printTable("One process's work for Postgres", [
        await commits(settings, rooms(100), seconds(20)),
      ]);
    }
  },
} satisfies Benchmark;
