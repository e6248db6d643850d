// The routes of every room host. Each decides on its caller first, and then makes its call.
import type { Context, Hono } from "hono";
import { fail } from "../../base/error.ts";
import { anInteger, check, optional } from "../../base/validate.ts";
import { directoryFor } from "../../matchmaking/queues.ts";
import { regionOf } from "../../matchmaking/region.ts";
import { DEFAULT_PAGE_ROOMS, MAX_PAGE_ROOMS } from "../../protocol/lobby.ts";
import type { RoomCall } from "../../room/calls.ts";
import type { ServerEvent } from "../../room/match/events.ts";
import { type AdminAccess, requireAccess, requireAdmin } from "../admission/access.ts";
import { RequestAdmission, statusFor } from "../admission/request.ts";
import { roomApi } from "../api.ts";
import type { Deployment } from "../deployment.ts";
import { findRooms } from "../find-rooms.ts";
import { declaredBytes, parseBody, readText, SMALL_BODY_BYTES } from "./body.ts";
import { createRoute } from "./create-route.ts";
import { checkHint } from "./hint-request.ts";
import { LIST_ROUTE, REMATCH_ROUTE, roomIdOf } from "./paths.ts";
import type { RoomPlatform } from "./platform.ts";
import { booleanIn, numberIn } from "./query.ts";
import { rematchRoute } from "./rematch-route.ts";
import { addRoute, socketRoutes } from "./socket-routes.ts";

/** Of the bodies that an admin sends. */
export const MAX_BODY_BYTES = 1 << 20;

const NO_STORE = { "Cache-Control": "no-store" };

function replayHeaders(roomId: string): Record<string, string> {
  // A header's parameter allows fewer bare characters than a URL does.
  const name = encodeURIComponent(roomId).replace(/['()*]/g, "_");
  return {
    "Content-Type": "application/octet-stream",
    "Content-Disposition": `attachment; filename*=UTF-8''${name}.replay`,
    ...NO_STORE,
  };
}

function eventOf(c: Context, body: Record<string, unknown>): ServerEvent {
  const key = c.req.header("idempotency-key");
  if (key !== undefined && (body.key ?? key) !== key) {
    fail("bad_event", "event.key and the Idempotency-Key header differ. Send only one.");
  }
  return (key === undefined ? body : { ...body, key }) as unknown as ServerEvent;
}

export function roomRoutes<Env>(deployment: Deployment<Env>, platform: RoomPlatform<Env>): Hono {
  const { games, options, queues } = deployment;
  const queueOf = (c: Context) => queues.get(c.req.param("queue") as string);
  const app = socketRoutes(options, platform, {
    room: (c, id, socket) => platform.host(c).rooms.connect(id, socket),
    queue: (c, socket) =>
      platform.host(c).directories.connect(directoryFor(queueOf(c), regionOf(c.req.raw)), socket),
  });
  const route = addRoute.bind(null, app, options);
  const admissionOf = (c: Context) =>
    new RequestAdmission(options, platform.host(c), platform.caller(c));
  const call = <Call extends RoomCall>(c: Context, it: Call, id = roomIdOf(c)) =>
    platform.host(c).rooms.call(id, it);
  const apiOf = (c: Context) => roomApi(deployment, platform.host(c).rooms);
  const allowAdmin = (c: Context, action: AdminAccess["action"]) =>
    requireAdmin(options, platform.caller(c), roomIdOf(c), action);
  const adminBody = async (c: Context, action: AdminAccess["action"]) => {
    await allowAdmin(c, action);
    return parseBody(await readText(c, MAX_BODY_BYTES));
  };

  const create = createRoute(deployment, platform);
  route("POST", "/rooms", (c) =>
    ((declaredBytes(c) > SMALL_BODY_BYTES && platform.forwardUpload) || create)(c),
  );

  route("GET", "/rooms", async (c) => {
    await requireAdmin(options, platform.caller(c), "");
    const { limit, running, ...rest } = c.req.query();
    const query = { ...rest, limit: numberIn(limit), running: booleanIn(running) };
    return Response.json(await findRooms(platform.host(c).index, query), { headers: NO_STORE });
  });

  route("GET", "/rooms/:id", async (c) => {
    const admission = admissionOf(c);
    const standing = await admission.require("watch", roomIdOf(c));
    if (standing === "admin") {
      const status = await call(c, { name: "adminStatus", argument: null });
      return Response.json(status, { headers: NO_STORE });
    }
    await admission.limitGuess(roomIdOf(c), standing);
    const status = await call(c, { name: "status", argument: admission.userId ?? null });
    return Response.json(statusFor(standing, status));
  });

  route("GET", "/rooms/:id/state", async (c) => {
    await allowAdmin(c, "admin");
    return Response.json(await apiOf(c).getState(roomIdOf(c)), { headers: NO_STORE });
  });

  route("DELETE", "/rooms/:id", async (c) => {
    await allowAdmin(c, "admin");
    await call(c, { name: "delete", argument: null });
    return c.body(null, 204);
  });

  route("GET", "/rooms/:id/replay", async (c) => {
    if (options.publicReplays) await admissionOf(c).limitGuess(roomIdOf(c), "stranger");
    else await allowAdmin(c, games.some(({ mode }) => mode.hidesState) ? "admin" : "replay");
    const { from, to } = c.req.query();
    const body = await apiOf(c).getReplay(roomIdOf(c), { from: numberIn(from), to: numberIn(to) });
    const isHead = c.req.method === "HEAD";
    // Hono answers HEAD by dropping the body, which would hold its place among the downloads.
    if (isHead) await body.cancel();
    return new Response(isHead ? null : body, { headers: replayHeaders(roomIdOf(c)) });
  });

  route("POST", "/rooms/:id/events", async (c) => {
    const event = eventOf(c, await adminBody(c, "event"));
    return Response.json(await apiOf(c).sendEvent(roomIdOf(c), event));
  });

  route("POST", "/rooms/:id/hints", async (c) => {
    const argument = await checkHint(await adminBody(c, "hint"), roomIdOf(c));
    return Response.json({ status: await call(c, { name: "hint", argument }) }, { status: 202 });
  });

  route("POST", "/rooms/:id/messages", async (c) => {
    await call(c, { name: "message", argument: (await adminBody(c, "message")) as never });
    return c.body(null, 204);
  });

  route("POST", "/rooms/:id/kick", async (c) => {
    const argument = (await adminBody(c, "admin")) as never;
    return Response.json(await call(c, { name: "kick", argument }));
  });

  route("POST", REMATCH_ROUTE, (c) => rematchRoute(options, platform, c));

  route("GET", LIST_ROUTE, async (c) => {
    const queue = queueOf(c);
    await requireAccess(options, platform.caller(c), {
      action: "list",
      roomId: "",
      queue: queue.name,
    });
    const { cursor = "", version: named, limit = DEFAULT_PAGE_ROOMS } = c.req.query();
    check("bad_request", "limit", Number(limit), anInteger(1, MAX_PAGE_ROOMS));
    const version = numberIn(named);
    check("bad_request", "version", version, optional(anInteger(0)));
    const argument = { cursor: cursor.trim(), limit: Number(limit), version };
    const directory = directoryFor(queue, regionOf(c.req.raw));
    const page = await platform.host(c).directories.call(directory, { name: "list", argument });
    return Response.json(page, { headers: NO_STORE });
  });
  return app;
}
