// The routes that a room host and a relay have in common, and how both add others.
import { type Context, Hono } from "hono";
import { cors } from "hono/cors";
import type { Awaitable } from "../../base/awaitable.ts";
import { RollroomError } from "../../base/error.ts";
import { checkOrigin } from "../admission/origins.ts";
import type { Upgrade } from "../host.ts";
import { refusalOf } from "../log/log.ts";
import type { ServerOptions } from "../options.ts";
import { BodyTooLarge } from "./body.ts";
import { errorResponse } from "./errors.ts";
import { withMiddlewareFirst } from "./middleware-first.ts";
import { QUEUE_SOCKET_ROUTE, roomIdOf, withSlash } from "./paths.ts";
import type { Platform } from "./platform.ts";
import { refusing } from "./web-socket.ts";

type RouteOptions = Pick<ServerOptions, "origins" | "log">;

const allowPage = /* @__PURE__ */ cors({
  allowHeaders: ["Authorization", "Content-Type", "Idempotency-Key"],
  maxAge: 600,
});

/** A route that pages may call, with CORS headers. Those of other origins are refused. */
export function addRoute(
  app: Hono,
  { origins }: RouteOptions,
  method: "GET" | "POST" | "DELETE",
  path: string,
  handler: (c: Context) => Response | Promise<Response>,
): void {
  // A page that is refused gets them too, or its browser would keep the reason from it.
  app.on([method, "OPTIONS"], withSlash(path), allowPage);
  app.on(method, withSlash(path), (c) => {
    checkOrigin(origins, c.req.raw);
    return handler(c);
  });
}

/** An app that answers whatever its routes throw with a refusal in JSON. */
export const refusingApp = (options: RouteOptions, platform: Platform<unknown>): Hono =>
  new Hono().onError((thrown, c) => {
    // An HTTPException, by which middleware and routes that a program has added give their own answer.
    if ("getResponse" in thrown) {
      const response = thrown.getResponse();
      return c.newResponse(response.body, response);
    }
    const refusal = refusalOf(options, c.req.param("id") ?? "", thrown);
    platform.refused?.(refusal.code);
    return errorResponse(refusal, thrown instanceof BodyTooLarge ? 413 : undefined);
  });

export function socketRoutes<Env>(
  options: RouteOptions,
  platform: Platform<Env>,
  connect: {
    room(c: Context, roomId: string, socket: Upgrade<Env>): Awaitable<Response>;
    queue(c: Context, socket: Upgrade<Env>): Awaitable<Response>;
  },
): Hono {
  /** `use` names the function of the page that opens such a socket. */
  async function socket(
    c: Context,
    use: string,
    open: (socket: Upgrade<Env>) => Awaitable<Response>,
  ): Promise<Response> {
    if (c.req.header("upgrade")?.toLowerCase() !== "websocket") {
      const why = `This route takes a WebSocket. Use ${use}.`;
      return errorResponse(new RollroomError("bad_request", why), 426);
    }
    try {
      checkOrigin(options.origins, c.req.raw);
      return await open({ caller: platform.caller(c), accept: (it) => platform.upgrade(c, it) });
    } catch (thrown) {
      return platform.upgrade(c, refusing(refusalOf(options, c.req.param("id") ?? "", thrown)));
    }
  }

  const app = withMiddlewareFirst(refusingApp(options, platform));
  app.on("GET", withSlash("/health"), (c) => {
    const trouble = platform.trouble?.();
    const headers = { "Access-Control-Allow-Origin": "*" };
    if (trouble === undefined) return c.json({ ok: true }, 200, headers);
    const error = { code: "server_error", message: `Rooms cannot be stored: ${trouble}` };
    return c.json({ ok: false, error }, 503, headers);
  });
  app.on("GET", withSlash("/rooms/:id/socket"), (c) => {
    const roomId = roomIdOf(c);
    return socket(c, "joinRoom from rollroom/client", (it) => connect.room(c, roomId, it));
  });
  app.on("GET", withSlash(QUEUE_SOCKET_ROUTE), (c) =>
    socket(c, "quickMatch from rollroom/lobby", (it) => connect.queue(c, it)),
  );
  return app;
}
