import { setTimeout as sleep } from "node:timers/promises";
import { joinRoom } from "rollroom/client";
import WebSocket from "ws";
import game from "../../examples/arena/game.ts";
import { freePort, scratchFolder, until } from "../../test/support/processes.ts";
import type { Row } from "../benchmark.ts";
import { FRAME_MS } from "./arena-crowd.ts";
import { type HostName, startHost } from "./hosts.ts";

/** Spread over the time between two writes. */
const KILL_AFTER_MS = [1600, 1750, 1900, 2050, 2200];
/** Long enough for clients to have backed off as far as they go. */
const DOWN_MS = 2000;

/** Kills a full room's host several times, and gives the worst of its returns. */
export async function recovery(name: HostName): Promise<Row> {
  const folder = scratchFolder();
  const place = { port: await freePort(), dataDir: folder.path };
  let host = await startHost(name, place);
  const join = () => joinRoom(game, { url: host.url, roomId: "hardy", WebSocket });
  const rooms = await Promise.all(Array.from({ length: game.maxPlayers }, join));
  let [backMs, lostFrames] = [0, 0];
  try {
    for (const playMs of KILL_AFTER_MS) {
      await sleep(playMs);
      process.kill(host.pid, "SIGKILL");
      await host.stop();
      await sleep(DOWN_MS);
      const lastSeen = Math.max(...rooms.map((room) => room.confirmed.frame));
      host = await startHost(name, place);
      const returnedMs = performance.now();
      await until(() => rooms.every(({ status }) => status === "connected"));
      backMs = Math.max(backMs, performance.now() - returnedMs);
      const restored = await until(() => host.lines.find((line) => line.includes('"restored"')));
      const frame = Number(/"frame":(\d+)/.exec(restored)?.[1]);
      lostFrames = Math.max(lostFrames, lastSeen - frame);
    }
  } finally {
    for (const room of rooms) room.leave();
    await host.stop().finally(folder.remove);
  }
  return {
    host: name,
    kills: KILL_AFTER_MS.length,
    "all seated after its return": `${backMs.toFixed(0)} ms`,
    "play lost": `${(lostFrames * FRAME_MS).toFixed(0)} ms`,
  };
}
