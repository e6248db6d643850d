import { ROW_VERSION, type RoomRow } from "../../matchmaking/port.ts";
import { regionOf } from "../../matchmaking/region.ts";
import type { QueueRunner } from "../../matchmaking/runner.ts";
import { Limiter } from "../../server/admission/limiter.ts";
import { fromEventData, wrapWebSocket } from "../../server/http/web-socket.ts";
import { logFailure } from "../../server/log/log.ts";
import { type QueueHost, runQueue } from "../../server/runner/queue.ts";
import { prepare } from "../../sim/game.ts";
import type { Cloudflare } from "./host.ts";
import { type DurableState, upgrade } from "./platform.ts";
import { deadlineTimer } from "./timer.ts";

/** A queue's directory as a Durable Object. It sets no alarm, and sleeps when idle. */
export class QueueObject<Env> {
  readonly #state: DurableState;
  readonly #env: Env;
  readonly #cloudflare: Cloudflare<Env>;
  #runner: Promise<QueueRunner> | undefined;

  constructor(state: DurableState, env: Env, cloudflare: Cloudflare<Env>) {
    this.#state = state;
    this.#env = env;
    this.#cloudflare = cloudflare;
  }

  async fetch(queue: string, request: Request): Promise<Response> {
    this.#runner ??= this.#load(queue).catch((thrown) => {
      this.#runner = undefined;
      throw thrown;
    });
    const runner = await this.#runner;
    if (request.method === "POST") return Response.json(await runner.call(await request.json()));
    const from = {
      region: regionOf(request),
      address: this.#cloudflare.callerOf(request, this.#env).address,
    };
    // Not for hibernation: while anyone waits, the directory has a timer anyway.
    return upgrade((socket) => {
      socket.accept();
      const { received, closed } = runner.connect(wrapWebSocket(socket), from, request);
      socket.addEventListener("message", ({ data }) => received(fromEventData(data)));
      for (const type of ["close", "error"]) socket.addEventListener(type, closed);
    });
  }

  shutDown(): void {
    this.#runner?.then(
      (runner) => runner.shutDown(),
      () => {},
    );
  }

  async #load(name: string): Promise<QueueRunner> {
    const { deployment } = this.#cloudflare;
    const { storage } = this.#state;
    const queue = deployment.queues.named(name);
    for (const game of deployment.games) await prepare(game);
    const stored = (await storage.list({})) as Map<string, RoomRow & { v: number }>;
    const host: QueueHost<Env> = {
      env: this.#env,
      rooms: this.#cloudflare.hostOf(this.#env).rooms,
      limiter: new Limiter(deployment.options),
      now: () => Date.now(),
      schedule: deadlineTimer(() => runner.tick()),
      store(roomId, row) {
        // Gated, so that a room is not told that its news was heard until that is durable.
        const write = row
          ? storage.put({ [roomId]: { v: ROW_VERSION, ...row } })
          : storage.delete([roomId]);
        write.catch((thrown) => logFailure(deployment.options, roomId, thrown));
      },
    };
    const rows = [...stored].filter(([, { v }]) => v <= ROW_VERSION);
    const runner: QueueRunner = runQueue(deployment, queue, host, rows);
    return runner;
  }
}
