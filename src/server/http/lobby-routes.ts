// The lobby's routes on every room host.
import type { Context, Hono } from "hono";
import { fail, RollroomError } from "../../base/error.ts";
import { anInteger, anything, check, checkFields } from "../../base/validate.ts";
import type { Bulk } from "../../hosts/body/body.ts";
import { SMALL_BODY_BYTES } from "../../hosts/body/uploads.ts";
import { NO_GUESSES_HEADER, refuseGuess } from "../../hosts/lobby/guesses.ts";
import type { RoomDirectory } from "../../hosts/room-directory.ts";
import { regionOf } from "../../matchmaking/region.ts";
import { isCode, randomCode } from "../../protocol/code.ts";
import { aSeatKey, DEFAULT_PAGE_ROOMS, MAX_PAGE_ROOMS } from "../../protocol/lobby.ts";
import { type LobbyAccess, requireAccess } from "../admission/access.ts";
import type { ServerOptions } from "../options.ts";
import { maxCreateBytes, parseWithPayload } from "./create-route.ts";
import { LIST_ROUTE, REMATCH_ROUTE, wantsCode } from "./paths.ts";
import { guardPages, roomIdOf, tokenOf, withSlash } from "./socket-routes.ts";

/** Codes that may turn out to be taken. Even with a million rooms, that is one request in 10^11. */
const MAX_CODE_TRIES = 5;
const KEY: Bulk = { code: "bad_request", what: "The body", maxBytes: 1024 };

/** What has the id, if it looks like a code and the caller has no guesses left. */
async function pastGuesses<Env>(rooms: RoomDirectory<Env>, c: Context, roomId: string) {
  const address = isCode(roomId) ? rooms.address(c) : undefined;
  if (address === undefined) return undefined;
  const kind = await rooms.lobby.call(c, roomId, { name: "kind", argument: null });
  const isAllowed = kind === "named" || (await rooms.lobby.allowGuess(c, address, kind === "none"));
  return isAllowed ? undefined : kind;
}

/** For a request whose answer tells whether a room exists. @throws `rate_limited` or `room_not_found` */
export async function limitGuess<Env>(
  { queues }: ServerOptions<Env>,
  rooms: RoomDirectory<Env>,
  c: Context,
  roomId: string,
): Promise<void> {
  const kind = await pastGuesses(rooms, c, roomId);
  const refusal = kind && refuseGuess(roomId, kind, !!queues);
  if (refusal) throw refusal;
}

/** The room refuses such a socket once it has the hello, so a player who has a seat still gets in. */
export async function markGuess<Env>(
  rooms: RoomDirectory<Env>,
  c: Context,
  roomId: string,
): Promise<void> {
  if (!(await pastGuesses(rooms, c, roomId))) return;
  c.req.raw = new Request(c.req.raw);
  c.req.raw.headers.set(NO_GUESSES_HEADER, "1");
}

/** All but the queue's socket, which `socketRoutes` has. */
export function addLobbyRoutes<Env>(
  app: Hono,
  options: ServerOptions<Env>,
  rooms: RoomDirectory<Env>,
): void {
  const { lobby } = rooms;
  const demand = (c: Context, action: LobbyAccess["action"], roomId: string, queue?: string) => {
    const caller = { token: tokenOf(c), request: c.req.raw, env: rooms.env(c) };
    return requireAccess(options, {
      action,
      roomId,
      data: undefined,
      ...caller,
      ...(queue && { queue }),
    });
  };
  const countRoom = (c: Context, roomId: string): Promise<boolean> =>
    rooms.limits.request({
      roomId,
      address: rooms.address(c),
      request: c.req.raw,
      env: rooms.env(c),
    });

  guardPages(app, options, LIST_ROUTE, "/rooms", REMATCH_ROUTE);
  app.on("GET", withSlash(LIST_ROUTE), async (c) => {
    const queue = lobby.queues.get(c.req.param("queue") as string);
    await demand(c, "list", "", queue.name);
    const { cursor = "", limit = DEFAULT_PAGE_ROOMS } = c.req.query();
    check("bad_request", "limit", Number(limit), anInteger(1, MAX_PAGE_ROOMS));
    const request = { cursor: cursor.trim(), limit: Number(limit) };
    const page = await lobby.list(c, queue, regionOf(c.req.raw), request);
    return Response.json(page, { headers: { "Cache-Control": "no-store" } });
  });

  app.on("POST", withSlash("/rooms"), (c, next) => {
    if (!wantsCode(c)) return next();
    return rooms.uploads.read(c.req, rooms.address(c), maxCreateBytes(options), async (body) => {
      for (let tries = 1; ; tries++) {
        const id = randomCode();
        // The caller chooses the payload, so whoever may not create a room may not host one either.
        await demand(c, "create", id);
        if (options.queues) await demand(c, "host", id);
        const byStranger = await countRoom(c, id);
        const request = () => {
          const fields = parseWithPayload(body, options);
          checkFields("bad_request", "body", fields, { payload: anything });
          const { payload } = fields;
          return { id, payload, placement: { coded: true }, locationHint: undefined };
        };
        try {
          await rooms.create(c, { request, bytes: body.bytes, byStranger });
          return Response.json({ id }, { status: 201 });
        } catch (thrown) {
          if (!(thrown instanceof RollroomError && thrown.code === "room_exists")) throw thrown;
          if (tries === MAX_CODE_TRIES) fail("server_full", "No free code was found. Try again.");
        }
      }
    });
  });

  app.on("POST", withSlash(REMATCH_ROUTE), async (c) => {
    const [roomId, proposedId] = [roomIdOf(c), crypto.randomUUID()];
    // An `authorize` from before the lobby knows only that this makes a room.
    await (options.queues ? demand(c, "rematch", roomId) : demand(c, "create", proposedId));
    await countRoom(c, proposedId);
    await limitGuess(options, rooms, c, roomId);
    const body = await rooms.uploads.read(c.req, undefined, SMALL_BODY_BYTES, (it) =>
      it.parse(KEY),
    );
    checkFields("bad_request", "body", body, { key: aSeatKey });
    const argument = { key: body.key as string, proposedId };
    const plan = await lobby.call(c, roomId, { name: "planRematch", argument });
    await lobby.call(
      c,
      plan.roomId,
      { name: "holdRematch", argument: plan },
      plan.placement.region,
    );
    return Response.json({ id: plan.roomId });
  });
}
