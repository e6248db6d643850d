import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { cors } from "hono/cors";
import type { Awaitable } from "../base/awaitable.ts";
import { fail, messageOf, RollroomError } from "../base/error.ts";
import type { Hint } from "../protocol/hint.ts";
import { normalizeRoomId } from "../protocol/room-id.ts";
import { checkEvent, type EventReceipt, type ServerEvent } from "../room/match/events.ts";
import type { RoomStatus } from "../room/match/status.ts";
import type { Game } from "../sim/game-types.ts";
import { MAX_PAYLOAD_BYTES } from "../sim/limits.ts";
import type { HintStatus } from "../stream/hints.ts";
import type { Accept } from "../stream/transport.ts";
import { type Access, requireAccess } from "./access.ts";
import { type CreateRequest, parseBody, parseCreateRequest } from "./create-request.ts";
import { checkHint } from "./hint-request.ts";
import { errorResponse } from "./http-errors.ts";
import { writeLog } from "./log.ts";
import type { ServerOptions } from "./options.ts";
import { refuseOrigin } from "./origins.ts";
import { refusing } from "./upgrade.ts";

/** Room for a payload at its limit, however it is indented. */
const MAX_BODY_BYTES = 4 * MAX_PAYLOAD_BYTES;

/** How a host lets sockets in. */
interface SocketDoor {
  /** The client's address, for an `AddressLimit`. Ask before the upgrade, which may take it away. */
  address(c: Context): string | undefined;
  upgrade(c: Context, accept: Accept): Response;
  socket(c: Context, roomId: string): Response | Promise<Response>;
}

/** How a host reaches its rooms. */
export interface RoomDirectory<Env> extends SocketDoor {
  env(c: Context): Env;
  create(c: Context, request: CreateRequest): RoomStatus | Promise<RoomStatus>;
  status(c: Context, roomId: string): RoomStatus | Promise<RoomStatus>;
  replay(c: Context, roomId: string): ReadableStream | Promise<ReadableStream>;
  sendEvent(c: Context, roomId: string, event: ServerEvent): Awaitable<EventReceipt>;
  sendHint(c: Context, roomId: string, hint: Hint): HintStatus | Promise<HintStatus>;
  delete(c: Context, roomId: string): unknown;
}

/** Hono's own `strict: false` is lost when an app is mounted under another. */
export const withSlash = (path: string): string[] => [path, `${path}/`];
const roomIdOf = (c: Context): string => normalizeRoomId(c.req.param("id"));

function replayHeaders(roomId: string): Record<string, string> {
  // A header's parameter allows fewer bare characters than a URL does.
  const name = encodeURIComponent(roomId).replace(/['()*]/g, "_");
  return {
    "Content-Type": "application/octet-stream",
    "Content-Disposition": `attachment; filename*=UTF-8''${name}.replay`,
    "Cache-Control": "no-store",
  };
}

/** Refuses pages of other origins on these paths, and answers CORS for the rest. */
export function guardPages(
  app: Hono,
  { origins }: Pick<ServerOptions, "origins">,
  ...paths: string[]
): Hono {
  const allowPage = cors({ allowHeaders: ["Authorization", "Content-Type"], maxAge: 600 });
  for (const path of paths.flatMap(withSlash)) {
    app.use(path, async (c, next) => {
      const refusal = refuseOrigin(origins, c.req.raw);
      return refusal ? errorResponse(refusal) : allowPage(c, next);
    });
  }
  return app;
}

/** The routes that a room host and a relay have in common. */
export function socketRoutes(
  options: Pick<ServerOptions, "origins" | "log">,
  door: SocketDoor,
): Hono {
  const app = new Hono();
  app.onError((thrown, c) => {
    if (thrown instanceof RollroomError) return errorResponse(thrown);
    const roomId = c.req.param("id") ?? "";
    writeLog(options, {
      level: "error",
      event: "server_error",
      roomId,
      message: messageOf(thrown),
    });
    return errorResponse(
      new RollroomError("server_error", "The server failed. Its log has the cause."),
    );
  });
  app.on("GET", withSlash("/health"), (c) =>
    c.json({ ok: true }, 200, { "Access-Control-Allow-Origin": "*" }),
  );
  app.on("GET", withSlash("/rooms/:id/socket"), async (c) => {
    const roomId = roomIdOf(c);
    if (c.req.header("upgrade")?.toLowerCase() !== "websocket") {
      const why = "This route takes a WebSocket. Use joinRoom from rollroom/client.";
      return errorResponse(new RollroomError("bad_request", why), 426);
    }
    try {
      const refusal = refuseOrigin(options.origins, c.req.raw);
      if (refusal) throw refusal;
      return await door.socket(c, roomId);
    } catch (thrown) {
      if (!(thrown instanceof RollroomError)) throw thrown;
      return door.upgrade(c, refusing(thrown));
    }
  });
  return app;
}

/** The routes of every room host. */
export function roomRoutes<Env>(
  game: Game,
  options: ServerOptions<Env>,
  rooms: RoomDirectory<Env>,
): Hono {
  const app = socketRoutes(options, rooms);
  const demand = async (c: Context, action: Access["action"], roomId: string): Promise<unknown> => {
    const token = /^bearer\s+(.+)$/i.exec(c.req.header("authorization") ?? "")?.[1];
    const access = {
      action,
      roomId,
      token,
      data: undefined,
      request: c.req.raw,
      env: rooms.env(c),
    };
    return requireAccess(options, access);
  };
  const limitBody = bodyLimit({
    maxSize: MAX_BODY_BYTES,
    onError: () =>
      errorResponse(
        new RollroomError("bad_request", `The body is over ${MAX_BODY_BYTES} bytes.`),
        413,
      ),
  });

  guardPages(
    app,
    options,
    "/rooms",
    "/rooms/:id",
    "/rooms/:id/replay",
    "/rooms/:id/events",
    "/rooms/:id/hints",
  );
  app.on("POST", withSlash("/rooms"), limitBody, async (c) => {
    const request = parseCreateRequest(await c.req.text());
    await demand(c, "create", request.id);
    return Response.json(await rooms.create(c, request), { status: 201 });
  });
  app.on("GET", withSlash("/rooms/:id"), async (c) => {
    await demand(c, "watch", roomIdOf(c));
    return Response.json(await rooms.status(c, roomIdOf(c)));
  });
  app.on("GET", withSlash("/rooms/:id/replay"), async (c) => {
    const roomId = roomIdOf(c);
    await demand(c, game.mode.hidesState ? "admin" : "replay", roomId);
    const body = await rooms.replay(c, roomId);
    // Hono answers HEAD by dropping the body, which would hold its place among the downloads.
    if (c.req.method === "HEAD") await body.cancel();
    return new Response(c.req.method === "HEAD" ? null : body, { headers: replayHeaders(roomId) });
  });
  app.on("POST", withSlash("/rooms/:id/events"), limitBody, async (c) => {
    await demand(c, "event", roomIdOf(c));
    const body = parseBody(await c.req.text());
    const key = c.req.header("idempotency-key");
    if (key !== undefined && (Object(body).key ?? key) !== key) {
      fail("bad_event", "event.key and the Idempotency-Key header differ. Send only one.");
    }
    const event = (key === undefined ? body : { ...body, key }) as unknown as ServerEvent;
    checkEvent(game, event);
    return Response.json(await rooms.sendEvent(c, roomIdOf(c), event));
  });
  app.on("POST", withSlash("/rooms/:id/hints"), limitBody, async (c) => {
    await demand(c, "hint", roomIdOf(c));
    const hint = await checkHint(parseBody(await c.req.text()), roomIdOf(c));
    return Response.json({ status: await rooms.sendHint(c, roomIdOf(c), hint) }, { status: 202 });
  });
  app.on("DELETE", withSlash("/rooms/:id"), async (c) => {
    await demand(c, "admin", roomIdOf(c));
    await rooms.delete(c, roomIdOf(c));
    return c.body(null, 204);
  });
  return app;
}
