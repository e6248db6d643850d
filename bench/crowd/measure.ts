import { setTimeout as sleep } from "node:timers/promises";
import { TICK_RATE } from "../../examples/blobs/rules/world.ts";
import type { Row } from "../benchmark.ts";
import { type Child, withChild } from "../child-process.ts";
import type { Case, Run } from "./cases.ts";
import type { Calls } from "./child.ts";
import type { RoomTotals } from "./meter.ts";

export const inChild = <T>(script: string, use: (child: Child<Calls>) => Promise<T>): Promise<T> =>
  withChild(script, use);

function roomFigures(room: RoomTotals, { players }: Run): Row {
  if (room.players !== players) throw new Error(`Only ${room.players} players stayed.`);
  // By the match's own time, so that a room that falls behind does not look cheap.
  const seconds = room.frames / TICK_RATE;
  return {
    cells: room.cells,
    room: (room.cpuMs / seconds).toFixed(0),
    "kB/s down": (room.down / seconds / players / 1000).toFixed(2),
    "kB/s up": (room.up / seconds / players / 1000).toFixed(2),
  };
}

export async function inVirtualTime(script: string, it: Case, run: Run, hasClient: boolean) {
  const { room, recording } = await inChild(script, (child) =>
    child.call("runRoom", it, run, hasClient),
  );
  if (!hasClient) return roomFigures(room, run);
  const client = await inChild(script, (child) => child.call("runClient", it, run, recording));
  const seconds = run.forMs / 1000;
  return {
    ...roomFigures(room, run),
    client: (client.cpuMs / seconds).toFixed(0),
    step: (client.stepMs / seconds).toFixed(0),
    "view()": (client.viewMs / seconds).toFixed(1),
    "µs a cell": ((1000 * client.viewMs) / client.drawnCells).toFixed(2),
    "by hand": (1000 * client.byHandMs).toFixed(3),
    "rollbacks/s": (client.rollbacks / seconds).toFixed(0),
    depth: (client.depth / client.draws).toFixed(1),
    "join, kB": (client.joinBytes / 1000).toFixed(1),
  };
}

export const onSockets = (script: string, it: Case, run: Run): Promise<Row> =>
  inChild(script, (server) =>
    inChild(script, async (players) => {
      await players.call("fill", it, await server.call("serve", it), run.players);
      await sleep(run.warmUpMs);
      const room = await server.call("measureServer", run);
      return {
        ...roomFigures(room, run),
        "frames/s": Math.round(room.frames / (run.forMs / 1000)),
      };
    }),
  );
