// The two sides of a join: the socket that asks, and the owner of its room.
import type { Awaitable, Procedure } from "../../base/awaitable.ts";
import type { Hello } from "../../protocol/upstream.ts";
import type { Demand } from "../../room/calls.ts";
import type { JoinRequest } from "../../room/join.ts";
import type { RoomCalls } from "../host.ts";
import type { RoomRunner } from "../runner/runner.ts";
import type { Caller } from "./access.ts";
import type { Spend } from "./limiter.ts";
import type { RoomsPerAddress } from "./rooms-per-address.ts";

/** The process or object in which a room lives, and to which its sockets come. */
export interface RoomOwner<Env> {
  /**
   * Runs `work` with the room's runner, once that is loaded and the demand is within capacity.
   *
   * @throws `server_full`, `restarting` or `room_corrupt`
   */
  use<T>(id: string, demand: Demand, work: (runner: RoomRunner<Env>) => Awaitable<T>): Awaitable<T>;
  /** For a host that has other rooms. */
  readonly rooms?: RoomCalls;
  readonly spend: Spend;
  /** For a host that can run only so many rooms. */
  readonly roomsPerAddress?: RoomsPerAddress;
  now(): number;
  /** Returns a function that cancels it. */
  setTimer(delayMs: number, run: () => void): () => void;
}

export interface Applicant<Env> {
  readonly roomId: string;
  readonly caller: Caller<Env>;
  readonly hello: Hello;
  /** Tells whom `authorize` took the caller for, so that the log can say whom it refused. */
  identified(userId: string | undefined): void;
  /** Has `release` called once the socket has closed, or been refused. */
  untilClosed(release: () => void): void;
  /** Goes on after a delay, unless the socket has closed. What that throws is the refusal. */
  later(delayMs: number, goOn: () => Procedure<void>): void;
  /** Hands the socket to the room. */
  enter(runner: RoomRunner<Env>, request: Omit<JoinRequest, "waitedMs" | "openForMs">): void;
}
