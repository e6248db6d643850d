// Who may make rooms how fast. `authorize` decides whether a caller may at all.
import { RollroomError } from "../base/error.ts";
import type { Access } from "../server/admission/access.ts";
import { requireAccess } from "../server/admission/access.ts";
import { AddressLimit } from "../server/admission/limiter.ts";
import type { ServerOptions } from "../server/options.ts";

/** As many as one process runs, and more: a whole server's players may share one address. */
const ROOMS_PER_MINUTE = 1200;

/** Whoever asks for a room to be made, once `authorize` has allowed it. */
export interface Maker<Env> extends Pick<Access<Env>, "roomId" | "request" | "env"> {
  readonly address: string | undefined;
}

export class CreationLimits<Env> {
  readonly #options: ServerOptions<Env>;
  readonly #isCrowded: () => boolean;
  readonly #perMinute: number;
  /** Apart, so that a flood of requests leaves players at the same address their rooms. */
  readonly #requests: AddressLimit;
  readonly #joins: AddressLimit;

  /** `isCrowded`: the host is filling up with rooms that no one uses. */
  constructor(options: ServerOptions<Env>, isCrowded: () => boolean = () => false) {
    this.#isCrowded = isCrowded;
    this.#options = options;
    this.#perMinute = options.maxRoomsPerMinute ?? ROOMS_PER_MINUTE;
    this.#requests = new AddressLimit(this.#perMinute);
    this.#joins = new AddressLimit(this.#perMinute);
  }

  get refusal(): RollroomError {
    return new RollroomError(
      "rate_limited",
      `This address has asked for over ${this.#perMinute} new rooms a minute. Wait, or raise maxRoomsPerMinute.`,
    );
  }

  /**
   * Counts a request that makes a room. Returns whether its maker is known to be a stranger: one
   * who needed no credentials. Finding out takes a second question to `authorize`, so that is put
   * only when the answer matters: past the limit or on a crowded host.
   *
   * @throws `rate_limited`, to strangers alone.
   */
  async request(maker: Maker<Env>): Promise<boolean> {
    const withinLimit = this.#requests.take(maker.address, Date.now());
    if (this.#options.authorize && withinLimit && !this.#isCrowded()) return false;
    const isStranger = await this.#anyoneMay(maker);
    if (isStranger && !withinLimit) throw this.refusal;
    return isStranger;
  }

  /** Whether a socket from this address may ask for a room that does not exist. */
  allowsJoin(address: string | undefined): boolean {
    return this.#joins.allows(address, Date.now());
  }

  /** Counts such a socket. */
  countJoin(address: string | undefined): void {
    this.#joins.take(address, Date.now());
  }

  async #anyoneMay({ roomId, request, env }: Maker<Env>): Promise<boolean> {
    const bare = { token: undefined, data: undefined, request: new Request(request.url) };
    try {
      // An `authorize` that throws for want of a token has refused, and has not failed.
      const quiet = { ...this.#options, log() {} };
      await requireAccess(quiet, { action: "create", roomId, env, ...bare });
      return true;
    } catch {
      return false;
    }
  }
}
