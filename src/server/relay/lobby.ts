// The lobby's requests on a relay, which passes them on. The upstream does all the judging.
import type { Context, Hono } from "hono";
import { fail } from "../../base/error.ts";
import { Uploads } from "../../hosts/body/uploads.ts";
import { isQueueName } from "../../matchmaking/queues.ts";
import { queuePath, rematchPath, tidyName } from "../../protocol/lobby.ts";
import { maxCreateBytes } from "../http/create-route.ts";
import { LIST_ROUTE, REMATCH_ROUTE, wantsCode } from "../http/paths.ts";
import { guardPages, roomIdOf, withSlash } from "../http/socket-routes.ts";
import type { ServerOptions } from "../options.ts";
import { fromAddress, passOn, type Upstream } from "./upstream.ts";

/** For the bodies of all requests that a relay is passing on. */
const UPLOAD_BYTES = 64 << 20;

/** A name such as ".." would lead to another of the upstream's paths. @throws `queue_not_found` */
export const pathOfQueue = (typed: string): string =>
  isQueueName(tidyName(typed))
    ? queuePath(tidyName(typed))
    : fail("queue_not_found", "No queue can have this name.");

export function relayLobby(
  app: Hono,
  options: Pick<ServerOptions, "origins">,
  upstream: Upstream,
  address: (c: Context) => string | undefined,
): void {
  const uploads = new Uploads(UPLOAD_BYTES);
  const post = (c: Context, path: string): Promise<Response> =>
    uploads.read(c.req, address(c), maxCreateBytes({}), async (body) =>
      passOn(await upstream.lobby(path, fromAddress(c.req.raw, address(c)), body.whole())),
    );
  guardPages(app, options, LIST_ROUTE, "/rooms", REMATCH_ROUTE);
  app.on("GET", withSlash(LIST_ROUTE), async (c) =>
    passOn(
      await upstream.lobby(
        pathOfQueue(c.req.param("queue") as string),
        fromAddress(c.req.raw, address(c)),
      ),
    ),
  );
  app.on("POST", withSlash("/rooms"), (c, next) => (wantsCode(c) ? post(c, "/rooms") : next()));
  app.on("POST", withSlash(REMATCH_ROUTE), (c) => post(c, rematchPath(roomIdOf(c))));
}
