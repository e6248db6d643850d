import { setTimeout as sleep } from "node:timers/promises";
import game from "../../examples/arena/game.ts";
import { percent, quantile, type Row, spread } from "../benchmark.ts";
import { meter } from "../proc.ts";
import { ArenaCrowd, type Visit, visitRollroom } from "./arena-crowd.ts";
import { visitColyseus } from "./colyseus-visitor.ts";
import {
  canStore,
  type Host,
  type HostName,
  residentMb,
  startColyseus,
  startFloor,
  startHost,
} from "./hosts.ts";
import type { Script } from "./script.ts";
import { Updates } from "./updates.ts";

/** Rollroom at each of two send rates, no library, and Colyseus. workerd runs only the first. */
export const SERVERS = ["60", "20", "floor", "colyseus"] as const;
export type ServerName = (typeof SERVERS)[number];

/** For the joins to pass, and for a few pongs to place each room's clock. */
const SETTLE_MS = 1500;
/** An engine goes on compiling for a long while, on threads whose time counts too. */
const WARM_UP_TURNS = 3;
const ROOMS_AT_ONCE = 4;
/** Rooms on a core are derived for a core that is this busy, since a full one keeps no time. */
const BUSY_SHARE = 0.8;

interface Server {
  readonly host: Host;
  readonly visit: Visit;
  readonly label: string;
}

async function start(name: HostName, server: ServerName): Promise<Server> {
  if (server === "colyseus" && name !== "workerd") {
    return { host: await startColyseus(name), visit: visitColyseus, label: "Colyseus, 20 sends" };
  }
  if (server === "floor" && name !== "workerd") {
    return { host: await startFloor(name), visit: visitColyseus, label: "Floor, 20 sends" };
  }
  const sendRateHz = Number(server);
  const framesPerSend = game.tickRate / sendRateHz;
  return {
    host: await startHost(name, { sendRateHz }),
    visit: (crowd, options) => visitRollroom(crowd, { ...options, framesPerSend }),
    label: `Rollroom, ${sendRateHz} sends${(await canStore(name)) ? "" : ", in memory"}`,
  };
}

let roomsMade = 0;

async function withRooms<T>(
  { host, visit }: Server,
  script: Script,
  rooms: number,
  use: (crowd: ArenaCrowd) => Promise<T>,
): Promise<T> {
  const crowd = new ArenaCrowd(script, visit);
  const last = roomsMade + rooms;
  const keepFilling = async (): Promise<void> => {
    while (roomsMade < last) await crowd.fill(host.url, `room ${roomsMade++}`);
  };
  try {
    await Promise.all(Array.from({ length: ROOMS_AT_ONCE }, keepFilling));
    await sleep(SETTLE_MS);
    return await use(crowd);
  } finally {
    crowd.leave();
  }
}

export type Load = Readonly<Record<"rooms" | "seconds" | "rounds", number>>;

const takeTurn = (server: Server, script: Script, { rooms, seconds }: Load) =>
  withRooms(server, script, rooms, async (crowd) => {
    const { pid } = server.host;
    const [cpu, startMs] = [meter(pid), performance.now()];
    crowd.updates = new Updates();
    await sleep(1000 * seconds);
    if (crowd.lost) throw new Error(`${server.label} dropped a socket. Try fewer --rooms.`);
    const { onTime, count } = crowd.updates;
    const sendHz = (1000 * count) / rooms / (performance.now() - startMs);
    return { cpu: cpu(), onTime, sendHz, memoryMb: residentMb(pid) };
  });

type Reading = Awaited<ReturnType<typeof takeTurn>>;

/**
 * The servers take turns at one load, after a longer one each to warm up. Each round's CPU is compared with
 * the last server's in that round, so that the machine's slow spells fall on both sides of a ratio.
 */
export async function compare(name: HostName, names: ServerName[], script: Script, load: Load) {
  const all: (Server & { readings: Reading[] })[] = [];
  try {
    for (const server of names) all.push({ ...(await start(name, server)), readings: [] });
    const warmUp = { ...load, seconds: WARM_UP_TURNS * load.seconds };
    for (const server of all) await takeTurn(server, script, warmUp);
    for (let round = 0; round < load.rounds; round++) {
      for (const server of round % 2 ? all.toReversed() : all) {
        server.readings.push(await takeTurn(server, script, load));
      }
    }
  } finally {
    await Promise.all(all.map(({ host }) => host.stop()));
  }
  const last = all.at(-1) as (typeof all)[number];
  return all.map(({ label, readings }): Row => {
    const each = (key: keyof Reading): number[] => readings.map((it) => it[key]);
    const ratios = each("cpu").map((cpu, round) => cpu / (last.readings[round] as Reading).cpu);
    return {
      server: label,
      CPU: spread(each("cpu"), percent),
      [`÷ ${last.label}`]: spread(ratios, (ratio) => ratio.toFixed(2)),
      "rooms on a core": Math.floor((BUSY_SHARE * load.rooms) / quantile(each("cpu"), 0.5)),
      "on time": spread(each("onTime"), percent),
      "sends a second": quantile(each("sendHz"), 0.5).toFixed(1),
      memory: `${Math.max(...each("memoryMb")).toFixed(0)} MB`,
    };
  });
}

/** Resident memory beyond the idle host's, for each room: the mean of each minute's readings. */
export async function memory(name: HostName, script: Script, rooms: number, minutes: number) {
  const server = await start(name, "60");
  const { host, label } = server;
  try {
    await sleep(2000);
    const idleMb = residentMb(host.pid);
    return await withRooms(server, script, rooms, async (crowd): Promise<Row> => {
      const row: Row = { host: `${name}, ${label}`, rooms, idle: idleMb.toFixed(0) };
      for (let minute = 1; minute <= minutes; minute++) {
        let meanMb = 0;
        for (let second = 0; second < 60; second++) {
          await sleep(1000);
          meanMb += residentMb(host.pid) / 60;
        }
        row[`${minute} min`] = ((meanMb - idleMb) / rooms).toFixed(2);
      }
      return { ...row, dropped: crowd.lost };
    });
  } finally {
    await host.stop();
  }
}
