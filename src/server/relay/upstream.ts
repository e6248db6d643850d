import { fail, quietly, RollroomError } from "../../base/error.ts";
import { beatAsText } from "../../protocol/beat.ts";
import { errorOf } from "../../protocol/http-error.ts";
import { QUIET_MS } from "../../protocol/limits.ts";
import { forwarded, roomPath, serverUrl, socketUrl } from "../../protocol/url.ts";
import { AUTHORIZE_TIMEOUT_MS } from "../../stream/limits.ts";
import type { Socket } from "../../stream/transport.ts";
import type { Caller } from "../admission/access.ts";
import { RELAY_HEADER } from "../admission/address.ts";
import { fromEventData, wrapWebSocket } from "../http/web-socket.ts";
import type { LogOptions } from "../log/log.ts";
import { Reachability } from "./reachability.ts";

const ADDRESS_HEADER = "x-forwarded-for";
/** What a server's `authorize`, `origins` and limits may go by. Nothing else of a request is passed on. */
const FORWARDED = ["authorization", "cookie", "origin", "user-agent", ADDRESS_HEADER, RELAY_HEADER];
/** A proxy before the upstream answers with these when nothing is behind it. */
const GATEWAY_FAILURES = [502, 504];

const LOBBY_QUERY = ["with", "cursor", "limit", "region", "version"];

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

/** The request as the upstream is to hear of it: from the address that the relay found, not one claimed. */
export function onBehalfOf(caller: Caller<unknown>, secret: string | undefined): Request {
  const { address, behind } = caller;
  const request = new Request(caller.request.url, { headers: caller.request.headers });
  const { headers } = request;
  for (const name of [ADDRESS_HEADER, RELAY_HEADER]) headers.delete(name);
  if (address) headers.set(ADDRESS_HEADER, address);
  if (!secret) return request;
  const said = Object.entries({ secret: secret.trim(), address, behind });
  headers.set(
    RELAY_HEADER,
    `${new URLSearchParams(said.filter(([, it]) => it !== undefined) as string[][])}`,
  );
  return request;
}

/** The server that a relay stands in front of. A request chooses the room, and never the address. */
export class Upstream {
  readonly reachability: Reachability;
  readonly #url: string;

  constructor(url: string | URL, options: LogOptions) {
    this.reachability = new Reachability(options);
    this.#url = serverUrl(url, "");
  }

  connect(roomId: string, request: Request, events: UpstreamEvents): Socket {
    // A relay is never sent on to another of a cluster's processes, and nor are its pages.
    return this.open(forwarded(socketUrl(this.#url, roomId)), request, events);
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
    const dialledAtMs = performance.now();
    let isSettled = false;
    const settle = (failure?: string): void => {
      if (isSettled) return;
      isSettled = true;
      if (failure) this.reachability.failed(failure);
      else this.reachability.reached();
    };
    socket.onopen = () => {
      settle();
      events.opened();
    };
    socket.onmessage = ({ data }) => events.received(fromEventData(data));
    socket.onerror = () => {};
    // Later, since Bun may report a close from inside `close`.
    socket.onclose = ({ code }) =>
      queueMicrotask(() => {
        settle("a socket did not open.");
        events.closed(code);
      });
    const wrapped = wrapWebSocket(socket);
    return {
      ...wrapped,
      send: (bytes) => quietly(() => socket.send(beatAsText(bytes))),
      close(code, reason) {
        // A client that leaves at once says nothing of the upstream.
        if (performance.now() - dialledAtMs < QUIET_MS) isSettled = true;
        wrapped.close(code, reason);
      },
    };
  }

  /** `GET /rooms/:id` on behalf of whoever sent `request`. @throws `unreachable` */
  async status(roomId: string, request: Request, token?: string): Promise<Response> {
    if (token && /[^ -~]/.test(token))
      fail("unauthorized", "A token that passes a relay must be printable ASCII.");
    const headers = { ...headersOf(request), ...(token && { authorization: `Bearer ${token}` }) };
    return this.#ask(serverUrl(this.#url, roomPath(roomId)), { headers });
  }

  /** Puts a request for one of the lobby's paths to the upstream. @throws `unreachable` */
  lobby(path: string, request: Request, body?: string): Promise<Response> {
    const headers = headersOf(request);
    return this.#ask(
      this.lobbyUrl(path, request),
      body === undefined ? { headers } : { method: "POST", headers, body },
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

  async #ask(url: string, init: RequestInit): Promise<Response> {
    const signal = AbortSignal.timeout(AUTHORIZE_TIMEOUT_MS);
    try {
      const response = await fetch(url, { ...init, signal, redirect: "error" });
      const { status } = response;
      if (GATEWAY_FAILURES.includes(status)) this.reachability.failed(`it answers ${status}.`);
      else this.reachability.reached();
      return response;
    } catch {
      this.reachability.failed("a request got no answer.");
      throw upstreamLost();
    }
  }
}

/** The upstream's answer, without its headers. */
export const passOn = ({ body, status }: Response): Response =>
  new Response(body, {
    status,
    headers: { "Content-Type": "application/json", "Cache-Control": "no-store" },
  });
