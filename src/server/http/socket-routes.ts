// The routes that a room host and a relay have in common.
import { type Context, Hono } from "hono";
import { cors } from "hono/cors";
import { type ErrorCode, RollroomError } from "../../base/error.ts";
import { BodyTooLarge } from "../../hosts/body/uploads.ts";
import { normalizeRoomId } from "../../protocol/room-id.ts";
import type { Accept } from "../../stream/transport.ts";
import { refuseOrigin } from "../admission/origins.ts";
import { logFailure } from "../log/log.ts";
import type { ServerOptions } from "../options.ts";
import { errorResponse } from "./errors.ts";
import { QUEUE_SOCKET_ROUTE } from "./paths.ts";
import { refusing } from "./web-socket.ts";

/** How a host lets sockets in, and tells how it is. */
export interface SocketDoor {
  /** The client's address, for an `AddressLimit`. Ask before the upgrade, which may take it away. */
  address(c: Context): string | undefined;
  upgrade(c: Context, accept: Accept): Response;
  socket(c: Context, roomId: string): Response | Promise<Response>;
  /** `queue` is as the caller spelt it. */
  queueSocket(c: Context, queue: string): Response | Promise<Response>;
  /** Why the host cannot store rooms, if it cannot. */
  trouble?(): string | undefined;
  /** Hears of each request that the routes turn away. */
  refused?(code: ErrorCode): void;
}

/** Hono's own `strict: false` is lost when an app is mounted under another. */
export const withSlash = (path: string): string[] => [path, `${path}/`];
export const roomIdOf = (c: Context): string => normalizeRoomId(c.req.param("id"));
export const tokenOf = (c: Context): string | undefined =>
  /^bearer\s+(.+)$/i.exec(c.req.header("authorization") ?? "")?.[1];

/** Refuses pages of other origins on these paths, and answers CORS for the rest. */
export function guardPages(
  app: Hono,
  { origins }: Pick<ServerOptions, "origins">,
  ...paths: string[]
): Hono {
  const allowHeaders = ["Authorization", "Content-Type", "Idempotency-Key"];
  const allowPage = cors({ allowHeaders, maxAge: 600 });
  for (const path of paths.flatMap(withSlash)) {
    app.use(path, (c, next) => {
      const refusal = refuseOrigin(origins, c.req.raw);
      if (refusal) throw refusal;
      return allowPage(c, next);
    });
  }
  return app;
}

export function socketRoutes(
  options: Pick<ServerOptions, "origins" | "log">,
  door: SocketDoor,
): Hono {
  /** What the caller is told. The cause of a failure is for the log alone. */
  function refusalOf(c: Context, thrown: unknown): RollroomError {
    if (thrown instanceof RollroomError) return thrown;
    logFailure(options, c.req.param("id") ?? "", thrown);
    return new RollroomError("server_error", "The server failed. Its log has the cause.");
  }

  const app = new Hono();
  app.onError((thrown, c) => {
    const refusal = refusalOf(c, thrown);
    door.refused?.(refusal.code);
    return errorResponse(refusal, thrown instanceof BodyTooLarge ? 413 : undefined);
  });
  app.on("GET", withSlash("/health"), (c) => {
    const trouble = door.trouble?.();
    const headers = { "Access-Control-Allow-Origin": "*" };
    if (trouble === undefined) return c.json({ ok: true }, 200, headers);
    const error = { code: "server_error", message: `Rooms cannot be stored: ${trouble}` };
    return c.json({ ok: false, error }, 503, headers);
  });
  /** `use` names the function of the page that opens such a socket. */
  async function socket(
    c: Context,
    use: string,
    open: () => Response | Promise<Response>,
  ): Promise<Response> {
    if (c.req.header("upgrade")?.toLowerCase() !== "websocket") {
      const why = `This route takes a WebSocket. Use ${use}.`;
      return errorResponse(new RollroomError("bad_request", why), 426);
    }
    try {
      const refusal = refuseOrigin(options.origins, c.req.raw);
      if (refusal) throw refusal;
      return await open();
    } catch (thrown) {
      return door.upgrade(c, refusing(refusalOf(c, thrown)));
    }
  }
  app.on("GET", withSlash("/rooms/:id/socket"), (c) => {
    const roomId = roomIdOf(c);
    return socket(c, "joinRoom from rollroom/client", () => door.socket(c, roomId));
  });
  app.on("GET", withSlash(QUEUE_SOCKET_ROUTE), (c) =>
    socket(c, "quickMatch from rollroom/lobby", () =>
      door.queueSocket(c, c.req.param("queue") as string),
    ),
  );
  return app;
}
