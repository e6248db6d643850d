import type { Bytes } from "../../base/bytes.ts";
import { fail, RollroomError } from "../../base/error.ts";
import { errorOf } from "../../protocol/http-error.ts";
import { roomPath, serverUrl, socketUrl } from "../../protocol/url.ts";
import { AUTHORIZE_TIMEOUT_MS } from "../../stream/limits.ts";
import type { Socket } from "../../stream/transport.ts";
import { fromEventData, wrapWebSocket } from "../upgrade.ts";

/** What a server's `authorize` and `origins` may go by. Nothing else of a request is passed on. */
const FORWARDED = ["authorization", "cookie", "origin", "user-agent"];

const LOBBY_QUERY = ["cursor", "limit", "region"];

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

async function ask(url: string, init: RequestInit): Promise<Response> {
  const signal = AbortSignal.timeout(AUTHORIZE_TIMEOUT_MS);
  try {
    return await fetch(url, { ...init, signal, redirect: "error" });
  } catch {
    throw upstreamLost();
  }
}

/** The server that a relay stands in front of. A request chooses the room, and never the address. */
export class Upstream {
  readonly #url: string;

  constructor(url: string | URL) {
    this.#url = serverUrl(url, "");
  }

  connect(roomId: string, request: Request, events: UpstreamEvents): Socket {
    return this.open(socketUrl(this.#url, roomId), request, events);
  }

  /** The address upstream of one of the lobby's paths, with the part of `request`'s query that it reads. */
  lobbyUrl(path: string, request: Request): string {
    const url = new URL(serverUrl(this.#url, path));
    for (const [name, value] of new URL(request.url).searchParams) {
      if (LOBBY_QUERY.includes(name)) url.searchParams.set(name, value);
    }
    return url.href;
  }

  open(url: string, request: Request, events: UpstreamEvents): Socket {
    // Bun and Deno both take headers where browsers take protocols.
    const socket = new WebSocket(url, {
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
    return ask(serverUrl(this.#url, roomPath(roomId)), { headers });
  }

  /** Puts a request for one of the lobby's paths to the upstream. @throws `unreachable` */
  lobby(path: string, request: Request, body?: Bytes): Promise<Response> {
    const headers = headersOf(request);
    return ask(
      this.lobbyUrl(path, request),
      body ? { method: "POST", headers, body } : { headers },
    );
  }

  /** That route and spectating are the same action, so asking for one authorizes the other. */
  async authorizeWatch(
    roomId: string,
    request: Request,
    token: string | undefined,
    mayCreate: boolean,
  ): Promise<void> {
    const response = await this.status(roomId, request, token);
    if (response.ok) {
      await response.arrayBuffer().catch(() => {});
      return;
    }
    const error = await errorOf(response);
    // Allowed, then; whether the room may be created is for its socket to say.
    if (error.code !== "room_not_found" || !mayCreate) throw error;
  }
}

/** The upstream's answer, without its headers. */
export const passOn = ({ body, status }: Response): Response =>
  new Response(body, {
    status,
    headers: { "Content-Type": "application/json", "Cache-Control": "no-store" },
  });
