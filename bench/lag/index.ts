import { basename } from "node:path";
import { links } from "rollroom/testing";
import { type Benchmark, printTable, readText } from "../benchmark.ts";
import { INPUTS_OPTION, recordingOf } from "../recording.ts";
import { roomCost } from "./cost.ts";
import { joinCost } from "./join.ts";
import { lateness } from "./lateness.ts";

export default {
  summary: "Late inputs and prediction depth on each kind of link, and what joins and rooms cost.",
  options: {
    trace: { value: "FILE", help: "Only this link: on each line, a time and a round trip in ms." },
    inputs: INPUTS_OPTION,
  },
  async run(options) {
    const recording = recordingOf(options);
    const title = "Late inputs and prediction depth, in frames";
    if (options.trace !== undefined) {
      const trace = readText(options.trace);
      return printTable(title, [await lateness(basename(options.trace), { trace }, 60)]);
    }
    const rows = [await lateness("perfect", links.perfect, 15)];
    for (const [name, link] of Object.entries(links)) rows.push(await lateness(name, link, 60));
    printTable(title, rows);
    printTable("Joining the arena", await joinCost([200, 200_000]));
    printTable(`An hour of an arena room, on ${recording.name}`, await roomCost(recording));
  },
} satisfies Benchmark;
