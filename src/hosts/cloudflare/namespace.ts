// The way from the worker, or from one Durable Object, to another.
import { backoffMs, retry } from "../../base/backoff.ts";
import { fail, messageOf, RollroomError } from "../../base/error.ts";
import type { LocationHint } from "../../server/location-hint.ts";
import { type LogOptions, writeLog } from "../../server/log/log.ts";
import { NAME_HEADER } from "./names.ts";
import type { DurableNamespace } from "./platform.ts";

const BACKOFF = { firstMs: 150, maxMs: 600 };
const RETRIES = 3;

export interface PlacementOptions {
  /**
   * Where new rooms go, unless `POST /rooms` says. A function chooses by the room's id, and so holds
   * whichever request names the room first. Default: near whoever does.
   */
  locationHint?: LocationHint | ((roomId: string) => LocationHint | undefined);
  /** Keeps rooms within a jurisdiction. Changing it later puts stored rooms out of reach. */
  jurisdiction?: "eu" | "fedramp" | (string & {});
}

export interface Destination {
  readonly name: string;
  /** Only an object's first request places it, and any request may be that one. */
  readonly locationHint: LocationHint | undefined;
}

/** @internal */
export class Namespace {
  readonly #options: PlacementOptions & LogOptions;
  #toldOfJurisdiction = false;

  constructor(options: PlacementOptions & LogOptions) {
    this.#options = options;
  }

  /**
   * `request` is called for each try, with the number of those before it. The object may have acted
   * on a try that failed, so a request must be harmless to repeat, or have no `retries`.
   *
   * @throws `server_full`, `restarting` or `server_error`
   */
  async fetch(
    env: unknown,
    { name, locationHint }: Destination,
    request: (retries: number) => Request,
    retries = RETRIES,
  ): Promise<Response> {
    const { rooms, objectId } = this.#find(env, name);
    const send = (tried: number): Promise<Response> => {
      const attempt = request(tried);
      attempt.headers.set(NAME_HEADER, encodeURIComponent(name));
      // A stub that has thrown stays broken, so each try has its own.
      return rooms.get(objectId, { locationHint }).fetch(attempt);
    };
    const waitMs = (thrown: unknown, tried: number): number | false => {
      const { retryable, overloaded } = Object(thrown);
      return (
        !!retryable && !overloaded && tried < retries && backoffMs(BACKOFF, tried, Math.random)
      );
    };
    return retry(send, waitMs).catch((thrown) => {
      throw this.#failure(name, thrown);
    });
  }

  #find(env: unknown, name: string): { rooms: DurableNamespace; objectId: unknown } {
    const { jurisdiction } = this.#options;
    const binding: DurableNamespace =
      Object(env).ROOMS ??
      fail(
        "server_error",
        'The worker has no ROOMS binding. Bind the Durable Object class "Room" in wrangler.toml.',
      );
    try {
      const rooms = jurisdiction ? binding.jurisdiction(jurisdiction) : binding;
      return { rooms, objectId: rooms.idFromName(name) };
    } catch (thrown) {
      // On these words alone: in production, a room must never be made outside its jurisdiction.
      if (!/not implemented in workerd/.test(messageOf(thrown))) throw thrown;
    }
    if (!this.#toldOfJurisdiction) {
      const message =
        "The local runtime has no jurisdictions. It applies once the worker is deployed.";
      writeLog(this.#options, {
        level: "info",
        event: "jurisdiction_ignored",
        roomId: "",
        message,
      });
    }
    this.#toldOfJurisdiction = true;
    return { rooms: binding, objectId: binding.idFromName(name) };
  }

  #failure(roomId: string, thrown: unknown): RollroomError {
    const { retryable, overloaded } = Object(thrown);
    const [code, why] = overloaded
      ? (["server_full", "The room has more requests than it can take. Try again soon."] as const)
      : retryable
        ? (["restarting", "The room could not be reached for now. Try again soon."] as const)
        : (["server_error", "The room failed. The server's log has the cause."] as const);
    const message = messageOf(thrown);
    writeLog(this.#options, { level: "error", event: "object_failed", roomId, code, message });
    return new RollroomError(code, why);
  }
}
