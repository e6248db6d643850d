import { setTimeout as sleep } from "node:timers/promises";
import type { RoomStatus } from "../../src/room/match/status.ts";
import { quantile, type Row } from "../benchmark.ts";
import { Crowd } from "./crowd.ts";
import { type Host, startHost } from "./hosts.ts";
import type { Script } from "./script.ts";
import { type Visitor, visitRollroom } from "./visitor.ts";
import { observe } from "./window.ts";

type RelayName = "bun" | "deno";

/** Spectators arrive in groups of this many, and one of each group is timed. */
const GROUP = 20;
const PING_EVERY_MS = 50;

const median = (values: number[]): number => quantile(values, 0.5);

async function withRelay(
  name: RelayName,
  script: Script,
  measure: (origin: Host, relay: Host, crowd: Crowd<Visitor>) => Promise<Row>,
): Promise<Row> {
  const origin = await startHost("bun");
  const relay = await startHost(name, { upstream: origin.url });
  const crowd = new Crowd(script, visitRollroom(script));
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
    const player = await crowd.fill(origin.url, "show");
    const status = async (): Promise<RoomStatus> =>
      (await fetch(`${origin.url}/rooms/show`)).json();
    await sleep(2000);
    const before = await status();
    for (let count = 0; count < spectators; count += GROUP) {
      const others = Array.from({ length: Math.min(GROUP, spectators - count) - 1 }, () =>
        crowd.enter(relay.url, "show", "spectator", false),
      );
      await Promise.all(others);
      crowd.time(await crowd.enter(relay.url, "show", "spectator", true), player);
    }
    const { row } = await observe(crowd, seconds, { relay, room: origin });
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
    const pairOn = async ({ url }: Host) => {
      const player = await crowd.enter(url, "pair", "player", true);
      const spectator = await crowd.enter(url, "pair", "spectator", true);
      const roundTripsMs: number[] = [];
      const arrivalsMs = new Map<number, number>();
      player.onRoundTrip = (ms) => roundTripsMs.push(ms);
      spectator.onFrame = (frame, atMs) => arrivalsMs.set(frame, atMs);
      return { player, roundTripsMs, arrivalsMs };
    };
    // The direct pair joins first, so the room serves it first, and the relay is not flattered.
    const [direct, relayed] = [await pairOn(origin), await pairOn(relay)];
    for (let timeMs = 0; timeMs < 1000 * seconds; timeMs += PING_EVERY_MS) {
      for (const { player } of [direct, relayed]) {
        player.ping();
        await sleep(PING_EVERY_MS / 2);
      }
    }
    if (crowd.failures.length) throw new Error(`A socket was dropped: ${crowd.failures[0]}`);
    const gapsMs = [...relayed.arrivalsMs].map(
      ([frame, atMs]) => atMs - (direct.arrivalsMs.get(frame) as number),
    );
    const addedMs = median(relayed.roundTripsMs) - median(direct.roundTripsMs);
    return {
      "to a player's round trip": `${addedMs.toFixed(2)} ms`,
      "to a spectator's frames": `${median(gapsMs.filter(Number.isFinite)).toFixed(2)} ms`,
    };
  });
