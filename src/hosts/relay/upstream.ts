import { fail, RollroomError } from "../../base/error.ts";
import { roomPath, serverUrl, socketUrl } from "../../protocol/url.ts";
import { AUTHORIZE_TIMEOUT_MS } from "../../stream/limits.ts";
import type { Socket } from "../../stream/transport.ts";
import { errorOf } from "../http-errors.ts";
import { fromEventData, wrapWebSocket } from "../upgrade.ts";

/** What a server's `authorize` and `origins` may go by. Nothing else of a request is passed on. */
const FORWARDED = ["authorization", "cookie", "origin", "user-agent"];

export interface UpstreamEvents {
  opened(): void;
  received(data: Uint8Array | string): void;
  /** Once. */
  closed(code: number): void;
}

export const upstreamLost = (): RollroomError =>
  new RollroomError("unreachable", "The relay has no connection to the room's server.");

function headersOf(request: Request): Record<string, string> {
  return Object.fromEntries([...request.headers].filter(([name]) => FORWARDED.includes(name)));
}

/** The server that a relay stands in front of. A request chooses the room, and never the address. */
export class Upstream {
  readonly #url: string;

  constructor(url: string | URL) {
    this.#url = serverUrl(url, "");
  }

  connect(roomId: string, request: Request, events: UpstreamEvents): Socket {
    // Bun and Deno both take headers where browsers take protocols.
    const socket = new WebSocket(socketUrl(this.#url, roomId), {
      headers: headersOf(request),
    } as never);
    socket.binaryType = "arraybuffer";
    socket.onopen = events.opened;
    socket.onmessage = ({ data }) => events.received(fromEventData(data));
    socket.onerror = () => {};
    // Later, since Bun may report a close from inside `close`.
    socket.onclose = ({ code }) => queueMicrotask(() => events.closed(code));
    return wrapWebSocket(socket);
  }

  /** `GET /rooms/:id` on behalf of whoever sent `request`. @throws `unreachable` */
  async status(roomId: string, request: Request, token?: string): Promise<Response> {
    if (token && /[^ -~]/.test(token))
      fail("unauthorized", "A token that passes a relay must be printable ASCII.");
    const headers = { ...headersOf(request), ...(token && { authorization: `Bearer ${token}` }) };
    const signal = AbortSignal.timeout(AUTHORIZE_TIMEOUT_MS);
    try {
      return await fetch(serverUrl(this.#url, roomPath(roomId)), {
        headers,
        signal,
        redirect: "error",
      });
    } catch {
      throw upstreamLost();
    }
  }

  /** That route and spectating are the same action, so asking for one authorizes the other. */
  async authorizeWatch(roomId: string, request: Request, token: string | undefined): Promise<void> {
    const response = await this.status(roomId, request, token);
    if (response.ok) {
      await response.arrayBuffer().catch(() => {});
      return;
    }
    const error = await errorOf(response);
    // Allowed, then; whether the room may be created is for its socket to say.
    if (error.code !== "room_not_found") throw error;
  }
}
