import { type Benchmark, count, mean, printTable, quantile } from "../benchmark.ts";
import { INPUTS_OPTION, recordingOf } from "../recording.ts";
import { type Observation, ROUND_TRIPS_MS, watch } from "./jumps.ts";

const isRemote = ({ watcher, watched }: Observation): boolean => watcher !== watched;
const between = (watcherMs: number, watchedMs: number) => (observation: Observation) =>
  isRemote(observation) &&
  ROUND_TRIPS_MS[observation.watcher] === watcherMs &&
  ROUND_TRIPS_MS[observation.watched] === watchedMs;

const GROUPS: Record<string, (observation: Observation) => boolean> = {
  "every remote player": isRemote,
  "50 ms sees 50 ms": between(50, 50),
  "50 ms sees 250 ms": between(50, 250),
  "250 ms sees 50 ms": between(250, 50),
  "the local player": (observation) => !isRemote(observation),
};

export default {
  summary: "How far remote players jump between two draws, with and without the game's view.",
  options: {
    inputs: INPUTS_OPTION,
    "draw-hz": { value: "HZ", help: "The screen's rate. Default: 60." },
  },
  async run(options) {
    const recording = recordingOf(options);
    const drawHz = count(options, "draw-hz", 60, 500);
    const raw = await watch(recording, drawHz);
    const decayed = await watch(recording, drawHz, { maxDelayMs: 0 });
    const smooth = await watch(recording, drawHz, {});
    const rows = Object.entries(GROUPS).map(([name, belongs]) => {
      const all = (observations: Observation[], figure: "jumps" | "delaysMs"): number[] =>
        observations.filter(belongs).flatMap((observation) => observation[figure]);
      const jump = (observations: Observation[]): number =>
        quantile(all(observations, "jumps"), 0.99);
      return {
        "who is drawn": name,
        "raw prediction": jump(raw).toFixed(2),
        "decay alone": jump(decayed).toFixed(2),
        view: jump(smooth).toFixed(2),
        "raw ÷ view": jump(raw) < 0.005 ? "" : (jump(raw) / jump(smooth)).toFixed(1),
        "mean delay": `${mean(all(smooth, "delaysMs")).toFixed(0)} ms`,
      };
    });
    printTable(`99th-percentile jump in units, on ${recording.name}, drawn at ${drawHz} Hz`, rows);
  },
} satisfies Benchmark;
