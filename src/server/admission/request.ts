// Admission for requests: who the caller is, and the limits that follow from that.
import { perform } from "../../base/awaitable.ts";
import { isCode } from "../../protocol/code.ts";
import type { RoomStatus } from "../../room/match/status.ts";
import type { Host } from "../host.ts";
import type { ServerOptions } from "../options.ts";
import { type Caller, isAdmin, requireAccess } from "./access.ts";
import { countRoom, limitGuess } from "./limits.ts";

/** A stranger is a caller with no `userId` who is no admin. */
export type Standing = "admin" | "user" | "stranger";

/** One request's caller, before the server. */
export class RequestAdmission<Env> {
  /** Whom `authorize` took the caller for, once `require` has asked it. */
  userId: string | undefined;
  readonly #options: ServerOptions<Env>;
  readonly #host: Host<Env>;
  readonly #caller: Caller<Env>;

  constructor(options: ServerOptions<Env>, host: Host<Env>, caller: Caller<Env>) {
    this.#options = options;
    this.#host = host;
    this.#caller = caller;
  }

  /** An admin may do whatever players may. @throws `unauthorized` */
  async require(
    action: "create" | "watch",
    roomId: string,
    more?: { rematchOf: string },
  ): Promise<Standing> {
    if (await isAdmin(this.#options, this.#caller, roomId)) return "admin";
    const { userId } = await requireAccess(this.#options, this.#caller, {
      action,
      roomId,
      ...more,
    });
    this.userId = userId;
    return userId === undefined ? "stranger" : "user";
  }

  /** Before an answer that tells whether the room exists. @throws `rate_limited` or `room_not_found` */
  async limitGuess(roomId: string, standing: Standing): Promise<void> {
    if (standing === "admin" || !isCode(roomId) || this.#caller.address === undefined) return;
    const facts = await this.#host.rooms.call(roomId, { name: "describe", argument: null });
    await perform(limitGuess(this.#account, roomId, facts, !!this.#options.queues));
  }

  /** @throws `rate_limited`, to strangers alone. */
  async countRoom<T>(standing: Standing, make: () => T | PromiseLike<T>): Promise<T> {
    if (standing !== "stranger") return make();
    return perform(countRoom(this.#account, "requestedRooms", make));
  }

  get #account() {
    return { ...this.#caller, options: this.#options, spend: this.#host.spend };
  }
}

/** A count of inputs or bytes shows when a hidden player acted. */
export const statusFor = (standing: Standing, status: RoomStatus): Omit<RoomStatus, "figures"> =>
  standing === "admin" ? status : { ...status, ...{ figures: undefined } };
