// All that can be asked of a room, other than through a socket. Routes, the server's own code, queues,
// `simulate` and `localRoom` make these calls. Arguments and answers are JSON, so that a call can
// travel to wherever its room lives.
import type { Hint } from "../protocol/hint.ts";
import type { ReplayRange } from "../storage/export-replay.ts";
import { callsOwedFor } from "./backend/owed-calls.ts";
import { type NewRoom, roomNotFound } from "./lifecycle.ts";
import type { EventReceipt, ServerEvent } from "./match/events.ts";
import { stateOf } from "./match/room-state.ts";
import type { ServerMessage } from "./match/server-message.ts";
import { type RoomStatus, statusOf } from "./match/status.ts";
import { answerInquiry } from "./reservations/answers.ts";
import type { Inquiry } from "./reservations/inquiry.ts";
import {
  holdRematch,
  type Inheritance,
  inheritanceOf,
  planRematch,
  type Rematch,
  type RematchAsk,
} from "./reservations/rematch.ts";
import type { Room } from "./room.ts";
import { sameSecret } from "./seats/claims.ts";
import { type AdminKickReceipt, checkKick, type KickRequest } from "./seats/kicks.ts";

/** Set by a host that repeats a call when it cannot tell whether the first try was carried out. */
export interface Attempt {
  /** Random, and the same on every try of one call. */
  readonly callId: string;
  readonly isRetry: boolean;
}

interface Operation<Argument, Answer> {
  /** It may write, and its answer waits until that is durable. */
  readonly writes?: true;
  /** It runs no game code as a rule, so the host need not plan for opening the match. */
  readonly light?: true;
  /** The room that it makes, if there is none. */
  creates?(argument: Argument): NewRoom | undefined;
  run(room: Room, argument: Argument, attempt: Attempt | undefined): Answer;
}

/** What admission must know of a room before it decides. */
export interface RoomFacts {
  readonly exists: boolean;
  /** It is a private room, whose id is its code. */
  readonly coded: boolean;
  readonly queue: string | undefined;
  /** Whether the secret that was asked about has a seat. */
  readonly hasSeat: boolean;
  /** The users who have a seat, for a caller who asked about a secret. */
  readonly seatedUsers: readonly string[];
}

const operation = <Argument, Answer>(it: Operation<Argument, Answer>) => it;

const status = ({ id, context, life }: Room) => statusOf(id, context, life.open(), life.epoch);

const OPERATIONS = {
  describe: operation({
    light: true,
    run({ life }, secret: string | null): RoomFacts {
      const meta = life.journal?.meta;
      const seats = (secret !== null && meta?.seats) || [];
      return {
        exists: life.exists,
        coded: !!meta?.placement?.coded,
        queue: meta?.placement?.queue,
        hasSeat: seats.some((seat) => sameSecret(secret ?? "", seat.secret)),
        seatedUsers: seats.flatMap(({ userId }) => userId ?? []),
      };
    },
  }),

  /** @throws `room_exists`, `bad_payload` or `game_error` */
  create: operation({
    writes: true,
    creates: (request: NewRoom) => request,
    run(room, request, attempt) {
      // By its seed, a retry tells the room that it made from another's.
      const seed = request.seed ?? attempt?.callId;
      const isMade = attempt?.isRetry && room.life.journal?.creation.seed === `${seed}`;
      if (!isMade) room.life.create({ ...request, seed });
      return status(room);
    },
  }),

  /**
   * @throws `banned`, if the user who asks is; `room_not_found`, `room_incompatible` or
   * `room_corrupt`, as all that open a room do.
   */
  status: operation({
    run(room, userId: string | null) {
      room.life.open().kicks.checkWatcher(userId ?? undefined);
      return status(room);
    },
  }),

  /** A call of its own, so that no status has a `userId` unless an admin asked for it. */
  adminStatus: operation({
    run(room, _: null): RoomStatus {
      const all = status(room);
      return { ...all, players: all.players.map((it) => ({ ...it, ...room.life.userOf(it.id) })) };
    },
  }),

  /** @throws `bad_request`, if it is too large to show. */
  state: operation({ run: ({ life }, _: null) => stateOf(life) }),

  /** @throws `replay_unavailable` */
  replay: operation({
    light: true,
    run: ({ life }, range: ReplayRange | null) => life.replay(range ?? {}),
  }),

  /** @throws `bad_event`, `rate_limited` or `room_ended` */
  event: operation({
    writes: true,
    run(room, event: ServerEvent, attempt): EventReceipt {
      const match = room.resume();
      if (!attempt || event.key !== undefined) return match.event(event);
      // With a key, a retry cannot apply the event twice.
      const { frame } = match.event({ ...event, key: attempt.callId });
      return { frame, duplicate: false };
    },
  }),

  /** @throws `bad_request`, `player_not_found`, `rate_limited` or `room_ended` */
  kick: operation({
    writes: true,
    run(room, request: KickRequest, attempt): AdminKickReceipt {
      checkKick(request);
      try {
        const receipt = room.resume().kick(request);
        room.runLeaves();
        return receipt;
      } catch (thrown) {
        if (!(attempt?.isRetry && Object(thrown).code === "player_not_found")) throw thrown;
        return { playerId: request.playerId ?? null, userId: request.userId };
      }
    },
  }),

  /** @throws `bad_hint` */
  hint: operation({ run: ({ life }, hint: Hint) => life.open().connections.post(hint) }),

  /** Starts what a sleeping room owes the server's code for a user, and tells how far that has got. */
  settle: operation({
    writes: true,
    light: true,
    run(room, userId: string) {
      if (callsOwedFor(room.life, userId).isOwed) room.settle();
      return callsOwedFor(room.life, userId);
    },
  }),

  /** @throws `bad_message`, `player_not_found`, `rate_limited` or `room_ended` */
  message: operation({
    run: ({ life }, message: ServerMessage, attempt) =>
      life.chat.fromServer(message, attempt?.callId),
  }),

  /** Stores all that the room has. It plays on. */
  save: operation({ writes: true, light: true, run: (room, _: null) => room.save() }),

  delete: operation({
    writes: true,
    light: true,
    run(room, _: null, attempt): void {
      if (room.life.exists) room.delete("deleted");
      else if (!attempt?.isRetry) throw roomNotFound(room.id);
    },
  }),

  /** A queue holds seats and gives them up, and learns how full the room is. */
  reserve: operation({
    writes: true,
    light: true,
    creates: ({ create, version }: Inquiry) => create && { ...create, version },
    run: (room, inquiry) => answerInquiry(room.context, room.life, inquiry),
  }),

  /** Asked of the old room. @throws `seat_expired` */
  planRematch: operation({
    writes: true,
    run: (room, ask: RematchAsk) => planRematch(room, ask),
  }),

  /** Asked of the old room, for a rematch that lacks its bans, or does not exist yet. */
  inheritance: operation({ run: (room, withRoom: boolean) => inheritanceOf(room, withRoom) }),

  /** Asked of the new room. @throws `room_exists`, `room_closed` or `room_full` */
  holdRematch: operation({
    writes: true,
    creates: ({ create }: Rematch & Inheritance) => create,
    run: (room, rematch) => holdRematch(room, rematch),
  }),
};

type Operations = typeof OPERATIONS;

export type RoomCall<Name extends keyof Operations = keyof Operations> = {
  [N in Name]: {
    readonly name: N;
    readonly argument: Parameters<Operations[N]["run"]>[1];
    readonly attempt?: Attempt;
  };
}[Name];

export type RoomAnswer<Call extends RoomCall> = ReturnType<Operations[Call["name"]]["run"]>;

/** What a call or a join will take of its host, which has a capacity to keep within. */
export interface Demand {
  /** The room to make, if there is none. */
  readonly create?: NewRoom | undefined;
  /** The match will be restored, unless it is open. */
  readonly opens: boolean;
  /** It will start to run, unless it does: for whom. */
  readonly runsFor?: "newcomer" | "seatOwner";
}

export const isRoomCall = (call: { readonly name: string }): call is RoomCall =>
  Object.hasOwn(OPERATIONS, call.name);

export const writes = ({ name }: RoomCall): boolean => !!OPERATIONS[name].writes;

export function demandOf({ name, argument }: RoomCall): Demand {
  const { creates, light } = OPERATIONS[name];
  return { create: creates?.(argument as never), opens: !light };
}

export function callRoom<Call extends RoomCall>(
  room: Room,
  { name, argument, attempt }: Call,
  wallMs: number,
): RoomAnswer<Call> {
  room.setTime(wallMs);
  const answer = OPERATIONS[name].run(room, argument as never, attempt);
  if (OPERATIONS[name].writes) room.deleteIfUnused();
  // The next tick wakes a sleeping match for what was written, and a crash may come before that.
  if (OPERATIONS[name].writes && room.asleep) room.life.setAlarm();
  return answer as RoomAnswer<Call>;
}
