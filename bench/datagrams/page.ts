// All the players, in one page and one room, so that they share a clock and a machine's load.
import { type ClientRoom, joinRoom } from "rollroom/client";
import { webTransport } from "rollroom/webtransport";
import { gameAt } from "./game.ts";

const INPUTS_PER_SECOND = 20;

export interface Reading {
  readonly transport: string;
  readonly inputs: number;
  readonly late: number;
  readonly reconnects: number;
  /** For each frame, how much later it came than to the player who has no network in between. */
  readonly delaysMs: number[];
}

const players: { room: ClientRoom; arrivals: Map<number, number>; before: ClientRoom["stats"] }[] =
  [];

/** The first to join is the one that the others are compared with. Returns how long it took. */
export async function join(url: string, tickRate: number, datagrams: boolean): Promise<number> {
  const startMs = performance.now();
  const transport = datagrams ? webTransport() : undefined;
  const room = await joinRoom(gameAt(tickRate), { url, roomId: "bench", transport });
  const arrivals = new Map<number, number>();
  room.on("confirmed", ({ frame }) => arrivals.set(frame, performance.now()));
  players.push({ room, arrivals, before: room.stats });
  const play = (): void => {
    const [x, y] = [Math.round(2 * Math.random() - 1), Math.round(2 * Math.random() - 1)];
    room.setInput({ x, y, aim: 2 * Math.PI * Math.random() });
    setTimeout(play, (2000 * Math.random()) / INPUTS_PER_SECOND);
  };
  play();
  return performance.now() - startMs;
}

/** What has happened to each player but the first since the last reading. */
export function read(): Reading[] {
  const direct = players[0]?.arrivals;
  return players.slice(1).map((player) => {
    const { room, arrivals, before } = player;
    const now = room.stats;
    const dropped = now.droppedInputs - before.droppedInputs;
    const delaysMs = [...arrivals].map(([frame, atMs]) => atMs - (direct?.get(frame) ?? NaN));
    arrivals.clear();
    player.before = now;
    return {
      transport: now.transport,
      inputs: now.inputs - before.inputs + dropped,
      late: now.lateInputs - before.lateInputs + dropped,
      reconnects: now.reconnects,
      delaysMs: delaysMs.filter(Number.isFinite),
    };
  });
}
