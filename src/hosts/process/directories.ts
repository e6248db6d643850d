import { fail } from "../../base/error.ts";
import { type DirectoryId, directoryName } from "../../matchmaking/queues.ts";
import { regionOf } from "../../matchmaking/region.ts";
import type { QueueAnswer, QueueCall, QueueRunner } from "../../matchmaking/runner.ts";
import type { Limiter } from "../../server/admission/limiter.ts";
import type { Deployment } from "../../server/deployment.ts";
import type { Directories, RoomCalls, Upgrade } from "../../server/host.ts";
import { runQueue } from "../../server/runner/queue.ts";
import { now, Scheduler } from "./scheduler.ts";

/**
 * The directories of one process. They store nothing: they live as long as their rooms run, and after
 * a restart each room reports again as its players come back.
 */
export class ProcessDirectories implements Directories<undefined> {
  readonly #deployment: Deployment<undefined>;
  readonly #rooms: RoomCalls;
  readonly #limiter: Limiter;
  readonly #runners = new Map<string, QueueRunner>();
  readonly #scheduler = new Scheduler();
  #closed = false;

  constructor(deployment: Deployment<undefined>, rooms: RoomCalls, limiter: Limiter) {
    this.#deployment = deployment;
    this.#rooms = rooms;
    this.#limiter = limiter;
  }

  call<Call extends QueueCall>(id: DirectoryId, call: Call): Promise<QueueAnswer<Call>> {
    return this.#runner(id).call(call);
  }

  connect(id: DirectoryId, { caller: { request, address }, accept }: Upgrade<undefined>): Response {
    const [runner, from] = [this.#runner(id), { region: regionOf(request), address }];
    return accept((socket) => runner.connect(socket, from, request));
  }

  close(): void {
    this.#closed = true;
    for (const runner of this.#runners.values()) runner.shutDown();
  }

  #runner(id: DirectoryId): QueueRunner {
    if (this.#closed) fail("restarting", "The server is restarting.");
    const runner: QueueRunner =
      this.#runners.get(directoryName(id)) ??
      runQueue(this.#deployment, id.queue, {
        env: undefined,
        rooms: this.#rooms,
        limiter: this.#limiter,
        now,
        schedule: (atMs) => this.#scheduler.schedule(runner, atMs),
        store() {},
      });
    this.#runners.set(directoryName(id), runner);
    return runner;
  }
}
