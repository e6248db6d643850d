import { fromUtf8, utf8 } from "../../base/bytes.ts";
import { ROW_VERSION, type RoomRow } from "../../matchmaking/port.ts";
import type { QueueCall, QueueRunner } from "../../matchmaking/runner.ts";
import { Moved } from "../../protocol/closing.ts";
import type { Limiter } from "../../server/admission/limiter.ts";
import type { Deployment } from "../../server/deployment.ts";
import type { RoomCalls } from "../../server/host.ts";
import { runQueue } from "../../server/runner/queue.ts";
import { now, Scheduler } from "../process/scheduler.ts";
import { addRows, type Holding } from "./holdings.ts";
import type { QueueTarget } from "./targets.ts";

/** The directories that this process owns. Each has a row for each of its rooms, as JSON. */
export class OwnedDirectories {
  readonly #deployment: Deployment<undefined>;
  readonly #rooms: RoomCalls;
  readonly #limiter: Limiter;
  readonly #runners = new WeakMap<Holding, QueueRunner>();
  /** What rejects each call that has yet to be answered. A runner that has stopped answers none. */
  readonly #calls = new Map<(thrown: Moved) => void, Holding>();
  readonly #scheduler = new Scheduler();

  constructor(deployment: Deployment<undefined>, rooms: RoomCalls, limiter: Limiter) {
    this.#deployment = deployment;
    this.#rooms = rooms;
    this.#limiter = limiter;
  }

  runnerOf(holding: Holding, { queue }: QueueTarget): QueueRunner {
    const known = this.#runners.get(holding);
    if (known) return known;
    const runner: QueueRunner = runQueue(
      this.#deployment,
      this.#deployment.queues.named(queue),
      {
        env: undefined,
        rooms: this.#rooms,
        limiter: this.#limiter,
        now,
        schedule: (atMs) => this.#scheduler.schedule(runner, atMs),
        store(roomId, row) {
          const rows = new Map(row && [[roomId, utf8(JSON.stringify({ v: ROW_VERSION, ...row }))]]);
          holding.change(true, (change) => addRows(change, rows, row ? [] : [roomId]));
        },
      },
      rowsIn(holding),
    );
    this.#runners.set(holding, runner);
    return runner;
  }

  /** @throws `Moved` if the directory stops first, or its refusal. */
  async call(holding: Holding, target: QueueTarget, call: QueueCall): Promise<unknown> {
    const answer = await new Promise((resolve, reject) => {
      const answering = this.runnerOf(holding, target).call(call);
      this.#calls.set(reject, holding);
      answering.then(resolve, reject).finally(() => this.#calls.delete(reject));
    });
    // A room stops repeating its notice once it is answered.
    if (call.name === "notice") await holding.change(true);
    return answer;
  }

  /** Those who wait are sent away, and queue again with the next owner. */
  stop(holding: Holding): void {
    this.#runners.get(holding)?.shutDown();
    for (const [reject, its] of this.#calls) {
      if (its === holding && this.#calls.delete(reject)) reject(new Moved());
    }
  }
}

function rowsIn({ rows }: Holding): [string, RoomRow][] {
  const all = [...rows].map(([id, value]): [string, RoomRow & { v: number }] => [
    id,
    JSON.parse(fromUtf8(value)),
  ]);
  rows.clear();
  return all.filter(([, { v }]) => v <= ROW_VERSION);
}
