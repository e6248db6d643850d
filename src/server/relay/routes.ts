// A relay's routes. It passes requests on, and the upstream does all the judging.
import type { Context, Hono } from "hono";
import { fail } from "../../base/error.ts";
import { isQueueName } from "../../matchmaking/queues.ts";
import { queuePath, rematchPath, tidyName } from "../../protocol/lobby.ts";
import type { Caller } from "../admission/access.ts";
import { declaredBytes, readText, SMALL_BODY_BYTES, Uploads } from "../http/body.ts";
import { maxBodyBytes } from "../http/create-route.ts";
import { LIST_ROUTE, REMATCH_ROUTE, roomIdOf, wantsCode } from "../http/paths.ts";
import type { Platform } from "../http/platform.ts";
import { addRoute, socketRoutes } from "../http/socket-routes.ts";
import type { ServerOptions } from "../options.ts";
import type { Relay } from "./relay.ts";
import { onBehalfOf, passOn, type Upstream } from "./upstream.ts";

/** For the bodies that a relay is passing on from one address. */
const UPLOAD_BYTES = 32 << 20;

/** A name such as ".." would lead to another of the upstream's paths. @throws `queue_not_found` */
function pathOfQueue(c: Context): string {
  const name = tidyName(c.req.param("queue") as string);
  return isQueueName(name)
    ? queuePath(name)
    : fail("queue_not_found", "No queue can have this name.");
}

export function relayRoutes(
  options: Pick<ServerOptions, "origins" | "relaySecret" | "log">,
  platform: Platform<undefined>,
  relay: Relay,
  upstream: Upstream,
): Hono {
  const forwarded = (caller: Caller<unknown>): Request => onBehalfOf(caller, options.relaySecret);
  const app = socketRoutes(options, platform, {
    room: (_, roomId, { caller, accept }) =>
      accept((socket) => relay.connect(socket, roomId, forwarded(caller))),
    queue(c, { caller, accept }) {
      const request = forwarded(caller);
      const url = upstream.lobbyUrl(`${pathOfQueue(c)}/socket`, request).replace("http", "ws");
      return accept((socket) => relay.connect(socket, "", request, url));
    },
  });
  const route = addRoute.bind(null, app, options);
  const uploads = new Uploads(UPLOAD_BYTES);
  function post(c: Context, path: string, maxBytes: number): Promise<Response> {
    const caller = platform.caller(c);
    return uploads.hold(caller.address, Math.min(declaredBytes(c), maxBytes), async () =>
      passOn(await upstream.lobby(path, forwarded(caller), await readText(c, maxBytes))),
    );
  }

  // This is also how a relay further down authorizes its spectators.
  route("GET", "/rooms/:id", async (c) =>
    passOn(await upstream.status(roomIdOf(c), forwarded(platform.caller(c)))),
  );
  route("GET", LIST_ROUTE, async (c) =>
    passOn(await upstream.lobby(pathOfQueue(c), forwarded(platform.caller(c)))),
  );
  route("POST", "/rooms", (c) =>
    wantsCode(c) ? post(c, "/rooms", maxBodyBytes({}, false)) : c.notFound(),
  );
  route("POST", REMATCH_ROUTE, (c) => post(c, rematchPath(roomIdOf(c)), SMALL_BODY_BYTES));
  return app;
}
