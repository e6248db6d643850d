import { fail } from "../../base/error.ts";
import type { DirectoryId } from "../../matchmaking/queues.ts";
import type { QueueAnswer, QueueCall } from "../../matchmaking/runner.ts";
import { demandOf, type RoomCall } from "../../room/calls.ts";
import type { RoomSummary } from "../../room/summary.ts";
import type { Charge } from "../../server/admission/limiter.ts";
import type { Deployment } from "../../server/deployment.ts";
import type { RoomRange } from "../../server/host.ts";
import { type Answer, RoomRunner } from "../../server/runner/runner.ts";
import { MemoryStorage } from "../../server/runner/storage.ts";
import { now } from "../process/scheduler.ts";
import type { Database, Member } from "./database.ts";
import { type AnyCall, CutOff, type Owned } from "./owned.ts";
import type { Peers } from "./peers.ts";
import type { Errand, Router } from "./router.ts";
import { limitsOf, type Target } from "./targets.ts";

interface Parts {
  readonly deployment: Deployment<undefined>;
  readonly region: string | undefined;
  readonly database: Database;
  readonly router: Router;
  readonly peers: Peers;
  owned(): Owned;
}

/** Takes each call to its owner, and repeats it with the next if that one stops. */
export class CallRouter {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  toRoom<Call extends RoomCall>(id: string, call: Call): Promise<Answer<Call>> {
    const { create } = demandOf(call);
    const callId = crypto.randomUUID();
    const wish = {
      version: create?.version ?? null,
      region: create?.locationHint || create?.placement?.region || this.#parts.region || null,
    };
    const callOf = (isRetry: boolean): Call => ({ ...call, attempt: { callId, isRetry } });
    const nowhere = (it: AnyCall) => this.#missingRoom(id).call(it as RoomCall);
    return this.#deliver({ kind: "room", id }, wish, callOf, create ? undefined : nowhere);
  }

  toQueue<Call extends QueueCall>(id: DirectoryId, call: Call): Promise<QueueAnswer<Call>> {
    const { version = this.#parts.deployment.game.version } = call.argument;
    const target = { kind: "queue", queue: id.queue.name, region: id.region, version } as const;
    const wish = { version, region: id.region || null };
    return this.#deliver(target, wish, () => call);
  }

  spend(charge: Charge): Promise<boolean> {
    return this.#deliver(limitsOf(charge.address), { version: null, region: null }, () => charge);
  }

  /** Asks every process. A page that lacked one's rooms would be wrong, so all must answer. */
  async running(range: RoomRange): Promise<RoomSummary[]> {
    const { database, peers } = this.#parts;
    const ask = (member: Member) => peers.call(member, { running: range });
    const answers = await database
      .find("")
      .then(({ members }) => Promise.all(members.map(ask)))
      .catch(() => fail("restarting", "One of the server's processes does not answer. Try again."));
    return (answers as RoomSummary[][]).flat();
  }

  #deliver<T>(
    target: Target,
    wish: Errand<T>["wish"],
    callOf: (isRetry: boolean) => AnyCall,
    nowhere?: (call: AnyCall) => unknown,
  ): Promise<T> {
    const { router, peers, owned } = this.#parts;
    let isRetry = false;
    const send = async (to: (call: AnyCall) => unknown): Promise<T> => {
      try {
        return (await to(callOf(isRetry))) as T;
      } catch (thrown) {
        isRetry ||= thrown instanceof CutOff;
        throw thrown;
      }
    };
    return router.deliver({
      target,
      wish,
      here: () => send((call) => owned().call(target, call)),
      there: (owner) => send((call) => peers.call(owner, { target, call })),
      nowhere: nowhere && (() => send(nowhere)),
    });
  }

  #missingRoom(id: string): RoomRunner<undefined> {
    const host = { env: undefined, storage: new MemoryStorage(), now, schedule() {} };
    return new RoomRunner(id, this.#parts.deployment, host, new Map());
  }
}
