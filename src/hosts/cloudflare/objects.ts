// The worker's way to its Durable Objects.
import { fail, messageOf, RollroomError } from "../../base/error.ts";
import { errorOf } from "../../protocol/http-error.ts";
import type { LocationHint } from "../../server/http/create-route.ts";
import { type LogOptions, writeLog } from "../../server/log/log.ts";
import { CALL_HEADER, type CALLS, isLobbyName, RETRY_HEADER, ROOM_HEADER } from "./calls.ts";
import type { DurableNamespace } from "./platform.ts";

/** The waits before a call is made again. Each is cut by up to half, at random. */
const RETRY_MS = [50, 200, 800];

export interface PlacementOptions {
  /**
   * Where new rooms go, unless `POST /rooms` says. A function chooses by the room's id, and so holds
   * whichever request names the room first. Default: near whoever does.
   */
  locationHint?: LocationHint | ((roomId: string) => LocationHint | undefined);
  /** Keeps rooms within a jurisdiction. Changing it later puts stored rooms out of reach. */
  jurisdiction?: "eu" | "fedramp" | (string & {});
}

export class Objects {
  readonly #options: PlacementOptions & LogOptions;
  #toldOfJurisdiction = false;

  constructor(options: PlacementOptions & LogOptions) {
    this.#options = options;
  }

  /**
   * `request` is called for each attempt, with the number of those before it. The object may have
   * acted on an attempt that failed, so a request must be harmless to repeat.
   *
   * @throws the object's own error, `server_full` or `server_error`.
   */
  async fetch(
    env: unknown,
    id: string,
    request: (retries: number) => Request,
    hint?: LocationHint,
  ): Promise<Response> {
    const { locationHint: usual } = this.#options;
    // Only an object's first `get` counts, and any request may be the one to make it.
    const byId = (choose: (roomId: string) => LocationHint | undefined) =>
      isLobbyName(id) ? undefined : choose(id);
    const locationHint = hint ?? (typeof usual === "function" ? byId(usual) : usual);
    const { rooms, objectId } = this.#find(env, id);
    for (let retries = 0; ; retries++) {
      const attempt = request(retries);
      attempt.headers.set(ROOM_HEADER, encodeURIComponent(id));
      let response: Response;
      try {
        // A stub that has thrown stays broken, so each attempt has its own.
        response = await rooms.get(objectId, { locationHint }).fetch(attempt);
      } catch (thrown) {
        const { retryable, overloaded } = Object(thrown);
        const waitMs = retryable && !overloaded && RETRY_MS[retries];
        if (!waitMs) throw this.#failure(id, thrown);
        await new Promise((resume) => setTimeout(resume, waitMs * (1 - Math.random() / 2)));
        continue;
      }
      if (response.status >= 400) throw await errorOf(response);
      return response;
    }
  }

  call(
    env: unknown,
    id: string,
    name: keyof typeof CALLS,
    argument: unknown = null,
    hint?: LocationHint,
  ): Promise<Response> {
    const body = JSON.stringify(argument);
    const request = (retries: number): Request => {
      const headers = { [CALL_HEADER]: name, ...(retries > 0 && { [RETRY_HEADER]: "1" }) };
      return new Request("https://room/", { method: "POST", headers, body });
    };
    return this.fetch(env, id, request, hint);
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
