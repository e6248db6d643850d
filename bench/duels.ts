import { basename } from "node:path";
import { type LinkOptions, links } from "../src/testing/index.ts";
import { Trace } from "../src/testing/links/trace.ts";
import { type DuelOptions, duel, duelGame } from "../test/support/duel.ts";
import {
  type Benchmark,
  count,
  mean,
  printTable,
  quantile,
  type Row,
  readText,
} from "./benchmark.ts";

const ROUND_TRIPS_MS = [10, 50, 100, 150, 200];
/** With the default cap, the longest round trip that a shared clock waits for. */
const OUTAGE_RTT_MS = 300;
const RECOVERY_MS = 1000;
const PROBE_MS = 10;

type NamedLink = readonly [name: string, link: LinkOptions];
type Pair = readonly [NamedLink, NamedLink];

const steady = (rttMs: number): NamedLink => [`${rttMs} ms`, { rttMs }];

/** Whether a recording is past the cap at this time, or was a moment ago. */
function isOut(trace: Trace, atMs: number): boolean {
  for (let agoMs = 0; agoMs <= RECOVERY_MS; agoMs += PROBE_MS) {
    if (trace.rttAt(Math.max(0, atMs - agoMs)) > OUTAGE_RTT_MS) return true;
  }
  return false;
}

/** The share of a recording's time for which `isOut` holds. */
function outShare(trace: Trace): number {
  const times = Array.from({ length: 1000 }, (_, i) => (i * trace.durationMs) / 1000);
  return mean(times.map((atMs) => +isOut(trace, atMs)));
}

async function measure(rules: object, options: DuelOptions): Promise<Row> {
  const { sides, goApartMs, problems } = await duel(duelGame(rules), options);
  if (problems.length) throw new Error(problems.join("\n"));
  const both = (read: (side: (typeof sides)[number]) => string | number): string =>
    sides.map(read).join(" and ");
  return {
    "input delay": both(({ player }) => player.stats.inputDelayFrames),
    "unseen frames": both(({ unseen }) => mean(unseen).toFixed(1)),
    median: both(({ unseen }) => quantile(unseen, 0.5)),
    "on a direct link": both(({ direct }) => mean(direct).toFixed(1)),
    '"Go" apart, median': `${quantile(goApartMs, 0.5)} ms`,
    "95%": `${quantile(goApartMs, 0.95)} ms`,
    "late inputs": both(({ player }) => player.stats.lateInputs),
  };
}

export default {
  summary: "How evenly two players share the delay and the rollbacks, in virtual time.",
  options: {
    seconds: { value: "COUNT", help: "Of play, for each pair of made-up links. Default: 30." },
    traces: { value: "FILE,FILE", help: "Recordings of round trips, each played to its end." },
    own: { help: "Measures only the clocks that pages keep without sharedClock." },
  },
  async run(options) {
    const forMs = 1000 * count(options, "seconds", 30, 3600);
    const own: Row[] = [];
    for (const inputDelayFrames of [0, 3, "auto"] as const) {
      const players = [20, 150].map((rttMs) => ({ link: { rttMs }, inputDelayFrames }));
      own.push({ inputDelayFrames, ...(await measure({}, { players, forMs })) });
    }
    printTable("Without sharedClock, at 20 ms and 150 ms", own);
    if (options.own) return;

    const traces = (options.traces?.split(",") ?? []).map(
      (path): NamedLink => [basename(path.trim()), { trace: readText(path.trim()) }],
    );
    const pairs: Pair[] = [
      [steady(20), steady(150)],
      ...ROUND_TRIPS_MS.flatMap((near, i) =>
        ROUND_TRIPS_MS.slice(i).map((far): Pair => [steady(near), steady(far)]),
      ),
      [steady(20), ["wifi", links.wifi]],
      [steady(20), ["mobile", links.mobile]],
      ...traces.flatMap((trace) => [20, 150].map((rttMs): Pair => [steady(rttMs), trace])),
      ...traces.slice(1).map((trace, i): Pair => [traces[i] as NamedLink, trace]),
    ];
    for (const inputDelayFrames of [3, "auto"] as const) {
      const rows: Row[] = [];
      for (const pair of pairs) {
        const players = pair.map(([, link]) => ({ link }));
        const recorded = players.flatMap(({ link }) => (link.trace ? new Trace(link.trace) : []));
        const rules = { sharedClock: { inputDelayFrames } };
        const whole = { players, forMs: Math.max(forMs, ...recorded.map((it) => it.durationMs)) };
        const names = pair.map(([name]) => name).join(" and ");
        rows.push({ links: names, ...(await measure(rules, whole)) });
        const percent = Math.round(100 * Math.max(0, ...recorded.map(outShare)));
        if (!percent) continue;
        const skips = (atMs: number): boolean => recorded.some((it) => isOut(it, atMs));
        rows.push({
          links: `the same, less ${percent}% in outages`,
          ...(await measure(rules, { ...whole, skips })),
        });
      }
      printTable(`sharedClock, with inputDelayFrames: ${inputDelayFrames}`, rows);
    }
  },
} satisfies Benchmark;
