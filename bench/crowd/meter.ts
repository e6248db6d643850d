// What a measured process says of itself.
import { subscribe } from "node:diagnostics_channel";
import { writeFileSync } from "node:fs";
import { Session } from "node:inspector/promises";
import type { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { Run } from "./cases.ts";

/** What a room did while it was measured, and what it held at the end. */
export type RoomTotals = Record<"cpuMs" | "frames" | "down" | "up" | "players" | "cells", number>;

/** Of all threads, so the collector's and the compiler's count. */
export function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** How much each of the totals grows during `work`. With a `profile`, it writes one to that path. */
export async function growth<Name extends string>(
  totals: () => Record<Name, number>,
  work: () => unknown,
  profile: string | undefined,
): Promise<Record<Name, number>> {
  const session = new Session();
  if (profile) {
    session.connect();
    await session.post("Profiler.enable");
    await session.post("Profiler.start");
  }
  const before: Record<string, number> = totals();
  await work();
  const grown = Object.entries<number>(totals()).map(([k, it]) => [k, it - Number(before[k])]);
  if (profile) {
    writeFileSync(profile, JSON.stringify((await session.post("Profiler.stop")).profile));
  }
  return Object.fromEntries(grown);
}

/** Call it before a server listens. Bytes are counted on its TCP sockets, alike for every contender. */
export function meterServer(read: () => Pick<RoomTotals, "frames" | "players" | "cells">) {
  const sockets: Socket[] = [];
  subscribe("net.server.socket", (event) => sockets.push((event as { socket: Socket }).socket));
  const totals = () => ({
    cpuMs: cpuMs(),
    frames: read().frames,
    down: sockets.reduce((sum, socket) => sum + socket.bytesWritten, 0),
    up: sockets.reduce((sum, socket) => sum + socket.bytesRead, 0),
  });
  return async ({ forMs, profile }: Run): Promise<RoomTotals> => {
    const grown = await growth(totals, () => sleep(forMs), profile && `${profile}-room.cpuprofile`);
    return { ...read(), ...grown };
  };
}
