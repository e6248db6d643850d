import { setTimeout as sleep } from "node:timers/promises";
import type { RoomStatus } from "../../src/room/match/status.ts";
import { quantile, type Row } from "../benchmark.ts";
import { ArenaCrowd, visitRollroom } from "./arena-crowd.ts";
import { type Host, startHost } from "./hosts.ts";
import type { Script } from "./script.ts";
import { observe } from "./window.ts";

type RelayName = "bun" | "deno";

/** Spectators arrive in groups of this many, and one of each group is timed. */
const GROUP = 20;

async function withRelay(
  name: RelayName,
  script: Script,
  measure: (origin: Host, relay: Host, crowd: ArenaCrowd) => Promise<Row>,
): Promise<Row> {
  const origin = await startHost("bun");
  const relay = await startHost(name, { upstream: origin.url });
  const crowd = new ArenaCrowd(script);
  try {
    return { relay: name, ...(await measure(origin, relay, crowd)) };
  } finally {
    crowd.leave();
    await Promise.all([relay.stop(), origin.stop()]);
  }
}

/** A full room, watched through one relay. Lateness is by the room's clock, as a player has it. */
export const audience = (name: RelayName, script: Script, spectators: number, seconds: number) =>
  withRelay(name, script, async (origin, relay, crowd) => {
    await crowd.fill(origin.url, "show");
    const status = async (): Promise<RoomStatus> =>
      (await fetch(`${origin.url}/rooms/show`)).json();
    const place = { url: relay.url, roomId: "show" };
    const watch = (timed: boolean) => visitRollroom(crowd, { ...place, role: "spectator", timed });
    await sleep(2000);
    const before = await status();
    for (let count = 0; count < spectators; count += GROUP) {
      const others = Array.from({ length: Math.min(GROUP, spectators - count) - 1 }, () =>
        watch(false),
      );
      await Promise.all(others);
      await watch(true);
    }
    const row = await observe(
      crowd,
      seconds,
      { relay, room: origin },
      1 + Math.ceil(spectators / GROUP),
    );
    const after = await status();
    return {
      spectators,
      "streams from the room": after.spectators,
      snapshots: after.figures.snapshotsSent - before.figures.snapshotsSent,
      ...row,
    };
  });

/** A player and a spectator through the relay, each against one who is connected directly. */
export const addedLatency = (name: RelayName, script: Script, seconds: number) =>
  withRelay(name, script, async (origin, relay, crowd) => {
    const pairOn = async ({ url }: Host, own: ArenaCrowd) => {
      const place = { url, roomId: "pair", timed: true };
      await visitRollroom(own, place);
      const spectator = await visitRollroom(own, { ...place, role: "spectator" });
      const arrivalsMs = new Map<number, number>();
      spectator.onFrame = (frame, atMs) => arrivalsMs.set(frame, atMs);
      return { roundTrips: own.tally.roundTrips, arrivalsMs };
    };
    const second = new ArenaCrowd(script);
    // The direct pair joins first, so the room serves it first, and the relay is not flattered.
    const [direct, relayed] = [await pairOn(origin, crowd), await pairOn(relay, second)];
    await sleep(1000 * seconds);
    second.leave();
    if (crowd.lost + second.lost) throw new Error("A socket was dropped.");
    const gapsMs = [...relayed.arrivalsMs].map(
      ([frame, atMs]) => atMs - (direct.arrivalsMs.get(frame) as number),
    );
    const addedMs = relayed.roundTrips.quantile(0.5) - direct.roundTrips.quantile(0.5);
    return {
      "to a player's round trip": `${addedMs.toFixed(2)} ms`,
      "to a spectator's frames": `${quantile(gapsMs.filter(Number.isFinite), 0.5).toFixed(2)} ms`,
    };
  });
