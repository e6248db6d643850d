// Whether a hello gets into its room. This is the whole decision, and the room asks no one again.
import { type Procedure, wait } from "../../base/awaitable.ts";
import { fail } from "../../base/error.ts";
import { fromJson } from "../../base/json.ts";
import { OWED_CALLS_WAIT_MS } from "../../room/limits.ts";
import type { Deployment } from "../deployment.ts";
import { requireAccess } from "./access.ts";
import type { Applicant, RoomOwner } from "./applicant.ts";
import { countRoom, limitGuess } from "./limits.ts";
import { afterOwedCalls, isStale, owedByLeftRoom } from "./stale-grant.ts";

/** From `waitsUntilMs` on, an answer of `authorize` is taken though it may be stale. @throws the refusal. */
export function* admit<Env>(
  deployment: Deployment<Env>,
  owner: RoomOwner<Env>,
  applicant: Applicant<Env>,
  waitsUntilMs = owner.now() + OWED_CALLS_WAIT_MS,
): Procedure<void> {
  const { options } = deployment;
  const { roomId, caller, hello, untilClosed, enter } = applicant;
  const describe = { name: "describe", argument: hello.secret } as const;
  const facts = yield* wait(owner.use(roomId, { opens: false }, (it) => it.call(describe)));
  const ask = (action: "join" | "watch" | "create") =>
    requireAccess(
      options,
      { ...caller, token: hello.token },
      { action, roomId, data: fromJson(hello.json), ...(facts.queue && { queue: facts.queue }) },
    );
  const account = { ...caller, options, spend: owner.spend };

  const plays = hello.role === "player";
  const askedAtMs = owner.now();
  const grant = yield* wait(ask(plays ? "join" : "watch"));
  applicant.identified(grant.userId);
  const mayBeStale = plays && (options.onEffect || options.onEnd) && askedAtMs < waitsUntilMs;
  const savedUser = mayBeStale ? grant.userId : undefined;
  const askAgain = (userId: string) =>
    afterOwedCalls(owner, applicant, { userId, untilMs: waitsUntilMs }, () =>
      admit(deployment, owner, applicant, waitsUntilMs),
    );
  if (savedUser !== undefined) {
    const owed = yield* owedByLeftRoom(owner, applicant, savedUser);
    if (owed && isStale(owed, owner.now() - askedAtMs)) return yield* askAgain(savedUser);
  }
  const hasSeat = facts.hasSeat || facts.seatedUsers.some((userId) => userId === grant.userId);
  // Before `create` is asked, whose refusal would tell that no room has the code.
  yield* limitGuess(account, roomId, { ...facts, hasSeat }, !!(options.queues || hello.noCreate));
  const creates =
    !facts.exists && options.autoCreate !== false && !hello.returning && !hello.noCreate;
  const maker = creates ? yield* wait(ask("create")) : undefined;
  const create = maker && { vouchedFor: (maker.userId ?? grant.userId) !== undefined };
  if (owner.roomsPerAddress && caller.address !== undefined && grant.userId === undefined) {
    const purpose = !plays ? "watch" : hasSeat ? "return" : "play";
    untilClosed(owner.roomsPerAddress.hold(caller.address, purpose, roomId));
  }

  const join = () =>
    owner.use(
      roomId,
      { create, opens: true, runsFor: plays && hasSeat ? "seatOwner" : "newcomer" },
      (runner) => {
        if (facts.exists && !runner.room.exists) fail("restarting", "The room has just expired.");
        // Here, since the user may leave on another socket, or their seat expire, at any moment before.
        const owed = savedUser !== undefined && runner.callsOwedFor(savedUser);
        if (owed && !owed.isSeated && isStale(owed, owner.now() - askedAtMs)) return false;
        enter(runner, { hello, grant, create });
        return true;
      },
    );
  const isCounted = create && !create.vouchedFor;
  const hasEntered = yield* isCounted ? countRoom(account, "joinedRooms", join) : wait(join());
  if (!hasEntered && savedUser !== undefined) yield* askAgain(savedUser);
}
