import { setTimeout as sleep } from "node:timers/promises";
import game from "../../examples/arena/game.ts";
import type { Row } from "../benchmark.ts";
import { ArenaCrowd, type Visit, visitRollroom } from "./arena-crowd.ts";
import { visitColyseus } from "./colyseus-visitor.ts";
import {
  canStore,
  type Host,
  type HostName,
  residentMb,
  startColyseus,
  startHost,
} from "./hosts.ts";
import type { Script } from "./script.ts";
import { observe } from "./window.ts";

/** Rollroom at each of two send rates, and Colyseus. workerd runs only the first. */
export const SERVERS = ["60", "20", "colyseus"] as const;
export type ServerName = (typeof SERVERS)[number];

/** Rooms are added in multiples of this. */
const STEP = 5;
const MAX_ROOMS = 1000;

async function start(name: HostName, server: ServerName) {
  if (server === "colyseus" && name !== "workerd") {
    return { host: await startColyseus(name), visit: visitColyseus, label: `${name}, Colyseus` };
  }
  const sendRateHz = Number(server);
  const framesPerSend = game.tickRate / sendRateHz;
  const visit: Visit = (crowd, options) => visitRollroom(crowd, { ...options, framesPerSend });
  return {
    host: await startHost(name, { sendRateHz }),
    visit,
    label: `${name}, ${sendRateHz} sends${(await canStore(name)) ? "" : ", in memory"}`,
  };
}

async function withHost(
  name: HostName,
  server: ServerName,
  script: Script,
  measure: (host: Host, crowd: ArenaCrowd) => Promise<Row[]>,
): Promise<Row[]> {
  const { host, visit, label } = await start(name, server);
  const crowd = new ArenaCrowd(script, visit);
  try {
    return (await measure(host, crowd)).map((row) => ({ host: label, ...row }));
  } finally {
    crowd.leave();
    await host.stop();
  }
}

async function fillTo(rooms: number, host: Host, crowd: ArenaCrowd): Promise<void> {
  for (let room = crowd.groups.size; room < rooms; room++)
    await crowd.fill(host.url, `room ${room}`);
}

export interface Search {
  readonly from: number;
  /** Default: as many as hold. */
  readonly upTo?: number | undefined;
  readonly seconds: number;
}

/**
 * Adds rooms until the host no longer keeps time, in steps that shrink as its core fills. A count
 * that fails is measured once more, so that one stall of the machine does not end the search.
 */
export const capacity = (name: HostName, server: ServerName, script: Script, search: Search) =>
  withHost(name, server, script, async (host, crowd) => {
    const { from, upTo = MAX_ROOMS, seconds } = search;
    const rows: Row[] = [];
    for (let rooms = from, failures = 0; rooms <= upTo && failures < 2; ) {
      await fillTo(rooms, host, crowd);
      const { holds, cpu, row } = await observe(crowd, seconds, { host });
      rows.push({ rooms, ...row, memory: `${residentMb(host.pid).toFixed(0)} MB` });
      failures = holds ? 0 : failures + 1;
      if (holds)
        rooms += STEP * Math.max(1, Math.round((rooms * Math.max(0.05, 0.9 - cpu)) / STEP));
    }
    return rows;
  });

/** Resident memory beyond the idle host's, for each room: the mean of each minute's readings. */
export const memory = (name: HostName, script: Script, rooms: number, minutes: number) =>
  withHost(name, "60", script, async (host, crowd) => {
    await sleep(2000);
    const idleMb = residentMb(host.pid);
    await fillTo(rooms, host, crowd);
    const row: Row = { rooms, idle: idleMb.toFixed(0) };
    for (let minute = 1; minute <= minutes; minute++) {
      let meanMb = 0;
      for (let second = 0; second < 60; second++) {
        await sleep(1000);
        meanMb += residentMb(host.pid) / 60;
      }
      row[`${minute} min`] = ((meanMb - idleMb) / rooms).toFixed(2);
    }
    return [{ ...row, dropped: crowd.lost }];
  });
