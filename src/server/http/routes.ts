// The routes of every room host. Each asks `authorize` before it parses a body or loads a room.
import type { Context, Hono } from "hono";
import { fail } from "../../base/error.ts";
import type { Bulk } from "../../hosts/body/body.ts";
import type { RoomDirectory } from "../../hosts/room-directory.ts";
import { regionOf } from "../../matchmaking/region.ts";
import { MAX_EVENT_BYTES, MAX_HINT_BYTES } from "../../room/limits.ts";
import type { ServerEvent } from "../../room/match/events.ts";
import { checkKick, type KickRequest } from "../../room/seats/kicks.ts";
import type { Game } from "../../sim/game-types.ts";
import { type Access, requireAccess } from "../admission/access.ts";
import { checkEventOfAny, gamesOf } from "../older-games.ts";
import type { ServerOptions } from "../options.ts";
import { maxCreateBytes, newRoomId, parseCreateRequest } from "./create-route.ts";
import { checkHint } from "./hint-request.ts";
import { addLobbyRoutes, limitGuess, markGuess } from "./lobby-routes.ts";
import { guardPages, roomIdOf, socketRoutes, tokenOf, withSlash } from "./socket-routes.ts";

/** Of every body but that of `POST /rooms`. */
export const MAX_BODY_BYTES = 1 << 20;
const EVENT: Bulk = { code: "bad_event", what: "event.data", maxBytes: MAX_EVENT_BYTES };
const HINT: Bulk = { code: "bad_hint", what: "hint.payload", maxBytes: MAX_HINT_BYTES };
const KICK: Bulk = { code: "bad_request", what: "A kick", maxBytes: MAX_EVENT_BYTES };

function replayHeaders(roomId: string): Record<string, string> {
  // A header's parameter allows fewer bare characters than a URL does.
  const name = encodeURIComponent(roomId).replace(/['()*]/g, "_");
  return {
    "Content-Type": "application/octet-stream",
    "Content-Disposition": `attachment; filename*=UTF-8''${name}.replay`,
    "Cache-Control": "no-store",
  };
}

export function roomRoutes<Env>(
  game: Game,
  options: ServerOptions<Env>,
  rooms: RoomDirectory<Env>,
): Hono {
  const app = socketRoutes(options, {
    ...rooms,
    async socket(c, roomId) {
      await markGuess(rooms, c, roomId);
      return rooms.socket(c, roomId);
    },
    queueSocket: (c, name) =>
      rooms.lobby.socket(c, rooms.lobby.queues.get(name), regionOf(c.req.raw)),
  });
  // First, since it guards /rooms, and takes the requests to it that want a code.
  addLobbyRoutes(app, options, rooms);
  const games = gamesOf(game, options);
  const demand = async (c: Context, action: Access["action"], roomId: string): Promise<void> => {
    const caller = { token: tokenOf(c), request: c.req.raw, env: rooms.env(c) };
    await requireAccess(options, { action, roomId, data: undefined, ...caller });
    // The other actions are for the server's own backend.
    if (["create", "watch", "replay"].includes(action)) await limitGuess(options, rooms, c, roomId);
  };
  const readBody = (c: Context, bulk: Bulk): Promise<Record<string, unknown>> =>
    rooms.uploads.read(c.req, rooms.address(c), MAX_BODY_BYTES, (body) => body.parse(bulk));

  guardPages(
    app,
    options,
    "/rooms/:id",
    "/rooms/:id/replay",
    "/rooms/:id/events",
    "/rooms/:id/hints",
    "/rooms/:id/kick",
  );
  app.on("POST", withSlash("/rooms"), (c) => {
    const address = rooms.address(c);
    return rooms.uploads.read(c.req, address, maxCreateBytes(options), async (body) => {
      const roomId = newRoomId(body);
      await demand(c, "create", roomId);
      const maker = { roomId, address, request: c.req.raw, env: rooms.env(c) };
      const byStranger = await rooms.limits.request(maker);
      const request = () => parseCreateRequest(roomId, body, options);
      const status = await rooms.create(c, { request, bytes: body.bytes, byStranger });
      return Response.json(status, { status: 201 });
    });
  });
  app.on("GET", withSlash("/rooms/:id"), async (c) => {
    await demand(c, "watch", roomIdOf(c));
    return Response.json(await rooms.status(c, roomIdOf(c)));
  });
  app.on("GET", withSlash("/rooms/:id/replay"), async (c) => {
    const roomId = roomIdOf(c);
    await demand(c, games.some(({ mode }) => mode.hidesState) ? "admin" : "replay", roomId);
    const body = await rooms.replay(c, roomId);
    // Hono answers HEAD by dropping the body, which would hold its place among the downloads.
    if (c.req.method === "HEAD") await body.cancel();
    return new Response(c.req.method === "HEAD" ? null : body, { headers: replayHeaders(roomId) });
  });
  app.on("POST", withSlash("/rooms/:id/events"), async (c) => {
    await demand(c, "event", roomIdOf(c));
    const body = await readBody(c, EVENT);
    const key = c.req.header("idempotency-key");
    if (key !== undefined && (Object(body).key ?? key) !== key) {
      fail("bad_event", "event.key and the Idempotency-Key header differ. Send only one.");
    }
    const event = (key === undefined ? body : { ...body, key }) as unknown as ServerEvent;
    checkEventOfAny(games, event);
    return Response.json(await rooms.sendEvent(c, roomIdOf(c), event));
  });
  app.on("POST", withSlash("/rooms/:id/hints"), async (c) => {
    await demand(c, "hint", roomIdOf(c));
    const hint = await checkHint(await readBody(c, HINT), roomIdOf(c));
    return Response.json({ status: await rooms.sendHint(c, roomIdOf(c), hint) }, { status: 202 });
  });
  app.on("POST", withSlash("/rooms/:id/kick"), async (c) => {
    await demand(c, "admin", roomIdOf(c));
    const request = (await readBody(c, KICK)) as unknown as KickRequest;
    checkKick(request);
    return Response.json(await rooms.kick(c, roomIdOf(c), request));
  });
  app.on("DELETE", withSlash("/rooms/:id"), async (c) => {
    await demand(c, "admin", roomIdOf(c));
    await rooms.delete(c, roomIdOf(c));
    return c.body(null, 204);
  });
  return app;
}
