// The other end of peers.ts.
import { fromUtf8, utf8 } from "../../base/bytes.ts";
import { setTimer } from "../../base/timers.ts";
import { CLOSE_PASSING, Moved } from "../../protocol/closing.ts";
import { sameSecret } from "../../room/seats/claims.ts";
import { errorResponse } from "../../server/http/errors.ts";
import { type LogOptions, refusalOf } from "../../server/log/log.ts";
import { HELLO_TIMEOUT_MS } from "../../stream/limits.ts";
import { refuse } from "../../stream/peer.ts";
import type { Socket, SocketHandlers } from "../../stream/transport.ts";
import type { Fetch } from "../process/runtime.ts";
import type { Membership } from "./membership.ts";
import { type Arrival, CutOff, type Entrance, type Owned } from "./owned.ts";
import {
  CALL_PATH,
  CUT_OFF_STATUS,
  type Introduction,
  MOVED_STATUS,
  PASSWORD_HEADER,
  type PeerRequest,
  PROOF_HEADER,
  SOCKET_PATH,
} from "./peers.ts";
import type { Target } from "./targets.ts";

function arrivalOf(data: Uint8Array): Arrival {
  const { url, headers, region, waitedMs, ...source }: Introduction = JSON.parse(fromUtf8(data));
  const caller = { ...source, request: new Request(url, { headers }), env: undefined };
  return { caller, region, waitedMs };
}

async function answer(owned: Owned, options: LogOptions, request: Request): Promise<Response> {
  try {
    const asked = (await request.json()) as PeerRequest;
    const given = await ("running" in asked
      ? owned.rooms.loaded.summaries(asked.running)
      : owned.call(asked.target, asked.call));
    return given instanceof ReadableStream
      ? new Response(given, { headers: { "Content-Type": "application/octet-stream" } })
      : Response.json(given ?? null);
  } catch (thrown) {
    if (!(thrown instanceof Moved)) return errorResponse(refusalOf(options, "", thrown));
    return errorResponse(thrown, thrown instanceof CutOff ? CUT_OFF_STATUS : MOVED_STATUS);
  }
}

function acceptLink(
  link: Socket,
  entering: Promise<Entrance>,
  proof: string,
  options: LogOptions,
): SocketHandlers {
  let entrance: Entrance | undefined;
  let handlers: SocketHandlers | undefined;
  let isClosed = false;
  const giveUp = (): void => {
    entrance?.cancel();
    entrance = undefined;
    link.close(CLOSE_PASSING, "");
  };
  const cancelTimer = setTimer(2 * HELLO_TIMEOUT_MS, giveUp);
  entering.then((given) => {
    if (isClosed) return given.cancel();
    entrance = given;
    link.send(utf8(proof));
  }, giveUp);
  return {
    received(data) {
      if (handlers) return handlers.received(data);
      cancelTimer();
      try {
        handlers = entrance?.accept(link, arrivalOf(data as Uint8Array));
      } catch (thrown) {
        refuse(link, refusalOf(options, "", thrown));
      }
      if (!handlers) giveUp();
    },
    closed() {
      isClosed = true;
      cancelTimer();
      entrance?.cancel();
      handlers?.closed();
    },
  };
}

/** Answers other processes ahead of `next`, whose routes a program may have mounted anywhere. */
export const withPeerRoutes =
  (next: Fetch, owned: Owned, membership: Membership, options: LogOptions): Fetch =>
  async (request, env) => {
    const password = request.headers.get(PASSWORD_HEADER);
    if (password === null) return next(request, env);
    const { profile } = membership;
    const { pathname, searchParams } = new URL(request.url);
    if (!(profile && sameSecret(password, profile.password)))
      return new Response(null, { status: 403 });
    if (pathname === SOCKET_PATH) {
      const target: Target = JSON.parse(searchParams.get("target") ?? "");
      return env.upgrade((link) => acceptLink(link, owned.enter(target), profile.proof, options));
    }
    if (pathname !== CALL_PATH) return new Response(null, { status: 404 });
    const response = await answer(owned, options, request);
    response.headers.set(PROOF_HEADER, profile.proof);
    return response;
  };
