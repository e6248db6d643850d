import { percent, quantile, type Row, spread } from "../benchmark.ts";
import { Load, SETUPS, type Settings, type Setup, type SetupName, stop } from "./setups.ts";

const WARM_UP_SECONDS = 2;

type Reading = Awaited<ReturnType<Load["measure"]>>;

const sum = (values: number[]): number => values.reduce((a, b) => a + b, 0);

async function turn(setup: Setup, settings: Settings, rooms: number, seconds: number) {
  const load = new Load(setup, settings);
  try {
    await load.fillTo(rooms);
    const reading = await load.measure(seconds);
    if (reading.lost || load.groups.size < rooms) throw new Error("A socket was dropped.");
    return reading;
  } finally {
    load.leave();
  }
}

/** The setups take turns at one load. Each round's CPU is compared with the first setup's in that round. */
export async function cost(
  names: SetupName[],
  settings: Settings,
  { rooms, seconds, rounds }: Record<"rooms" | "seconds" | "rounds", number>,
): Promise<Row[]> {
  const all: { name: string; setup: Setup; readings: Reading[] }[] = [];
  try {
    for (const name of names) all.push({ name, setup: await SETUPS[name](settings), readings: [] });
    for (const { setup } of all) await turn(setup, settings, rooms, WARM_UP_SECONDS);
    for (let round = 0; round < rounds; round++) {
      for (const { setup, readings } of round % 2 ? all.toReversed() : all) {
        readings.push(await turn(setup, settings, rooms, seconds));
      }
    }
  } finally {
    await Promise.all(all.map(({ setup }) => stop(setup)));
  }
  const firsts = all[0]?.readings.map(({ hosts }) => sum(hosts)) ?? [];
  return all.map(({ name, setup, readings }) => {
    const median = (of: (it: Reading) => number): number => quantile(readings.map(of), 0.5);
    const ratios = readings.map(({ hosts }, round) => sum(hosts) / (firsts[round] as number));
    return {
      setup: name,
      "servers' CPU": spread(
        readings.map(({ hosts }) => sum(hosts)),
        percent,
      ),
      "of each": setup.hosts
        .map((_, i) => percent(median((it) => it.hosts[i] as number)))
        .join(" + "),
      [`to ${names[0]}`]: spread(ratios, (ratio) => ratio.toFixed(2)),
      "database's CPU": setup.database
        ? spread(
            readings.map((it) => it.database),
            percent,
          )
        : "",
      "on time": percent(median((it) => it.onTime)),
      "round trip": setup.visit ? "" : `${median((it) => it.roundTripMs).toFixed(2)} ms`,
    };
  });
}
