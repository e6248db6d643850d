// The way to the lobby's Durable Objects, from the worker and from a room.
import type { Queue } from "../../matchmaking/queues.ts";
import { directoryName } from "../../matchmaking/runner.ts";
import type { Placement } from "../../room/reservations/inquiry.ts";
import type { LobbyDoor } from "../lobby/door.ts";
import { type Deployment, guessesName, type LobbyRequest } from "./lobby-object.ts";

/** A directory for all regions goes where the server's rooms go, or near its first caller. */
const hintFor = (queue: Queue, region: string): string | undefined =>
  (queue.byRegion && region) || undefined;

async function ask<Env, Answer>(
  { objects }: Deployment<Env>,
  env: unknown,
  name: string,
  request: LobbyRequest,
  hint?: string,
): Promise<Answer> {
  return (await objects.call(env, name, "lobby", request, hint)).json();
}

/** Tells a room's directory that its free seats have changed. */
export async function notifyQueue<Env>(
  deployment: Deployment<Env>,
  env: Env,
  roomId: string,
  { queue: name = "", region = "" }: Placement,
): Promise<void> {
  const queue = deployment.queues.find(name);
  if (!queue) return;
  const hint = hintFor(queue, region);
  await ask(deployment, env, directoryName(queue, region), { changed: roomId }, hint);
}

export function lobbyDoor<Env>(deployment: Deployment<Env>): LobbyDoor {
  const { queues, objects } = deployment;
  return {
    queues,
    socket(c, queue, region) {
      // In the address, since an object is not sure to see where its caller's request came from.
      const url = new URL(c.req.url);
      url.searchParams.set("region", region);
      const request = (): Request => new Request(url, c.req.raw);
      return objects.fetch(c.env, directoryName(queue, region), request, hintFor(queue, region));
    },
    list: (c, queue, region, list) =>
      ask(deployment, c.env, directoryName(queue, region), { list }, hintFor(queue, region)),
    call: async (c, roomId, call, region) =>
      (await objects.call(c.env, roomId, "lobby", call, region || undefined)).json(),
    allowGuess: (c, address, isWrong) =>
      ask(deployment, c.env, guessesName(address), { guess: { isWrong } }),
  };
}
