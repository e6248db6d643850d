import { fail, RollroomError } from "../base/error.ts";
import { realClock } from "../base/timers.ts";
import {
  aBoolean,
  aFunction,
  anything,
  aSignal,
  aString,
  checkFields,
  either,
  optional,
} from "../base/validate.ts";
import type { Client } from "../client-sdk/client.ts";
import { type Platform, playOptionRules, startClient } from "../client-sdk/driver.ts";
import { roomOf } from "../client-sdk/facade.ts";
import type { ClientRoom, PlayOptions } from "../client-sdk/types.ts";
import { createClientMode } from "../modes/client.ts";
import { normalizeRoomId } from "../protocol/room-id.ts";
import { forwarded, socketUrl } from "../protocol/url.ts";
import { anyGame, prepare } from "../sim/game.ts";
import type { Game, GameTypes } from "../sim/game-types.ts";
import { returnToRematch } from "./last-rematch.ts";
import { type SeatKey, takeKey, watchPage } from "./tab.ts";
import { openSocket, type Token, type Transport, type WebSocketClass } from "./web-socket.ts";

export interface JoinOptions<T extends GameTypes = GameTypes> extends PlayOptions<T> {
  /** Where the server's routes are: http(s) or ws(s), with any path prefix. */
  url: string | URL;
  /** Letter case, surrounding spaces and Unicode composition do not matter. */
  roomId: string;
  /** With `false`, a room that does not exist is `room_not_found`, whatever `autoCreate` says. */
  create?: boolean | undefined;
  /** For the server's `authorize`. A function is called again for every reconnect. */
  token?: Token | undefined;
  /** `true` keeps the seat when the tab is reloaded or reopened. A `room.resumeKey` takes that seat. */
  resume?: boolean | string | undefined;
  /** Gives up joining, which then rejects with `aborted`. It does nothing once the join is done. */
  signal?: AbortSignal | undefined;
  /** For runtimes without a global one, such as Node 20. */
  WebSocket?: WebSocketClass | undefined;
  /** `webTransport()` from `rollroom/webtransport`. Default: WebSocket alone. */
  transport?: Transport | undefined;
}

/** @internal What each client joined with, for a rematch. */
export const joinedWith = /* @__PURE__ */ new WeakMap<Client, readonly [Game, JoinOptions]>();

/** @internal What the playground puts around each join of a page, as `globalThis[JOIN_HOOK]`. */
export type JoinHook = (
  options: JoinOptions,
  join: (options: JoinOptions) => Promise<Client>,
) => Promise<Client>;

/** @internal */
export const JOIN_HOOK = /* @__PURE__ */ Symbol.for("rollroom.join");

/** @internal Those of the options that the lobby takes too. */
export const JOIN_RULES = {
  url: anything,
  token: optional(either(aString, aFunction)),
  signal: optional(aSignal),
  WebSocket: optional(aFunction),
  transport: optional(aFunction),
};

/** @internal @throws `bad_option` */
export const socketClass = ({
  WebSocket = globalThis.WebSocket,
}: Pick<JoinOptions, "WebSocket">): WebSocketClass =>
  WebSocket ??
  fail("bad_option", 'There is no WebSocket here. Pass the one from "ws" as options.WebSocket.');

/**
 * Joins a room. Resolves once the player's own join is confirmed; from then on the client runs by
 * itself, and reconnects when it must. For a player of a match that has ended, the room comes
 * closed, with the last state.
 *
 * @throws a `RollroomError`, such as `room_full`, `version_mismatch` or `unreachable`.
 * @example
 * const room = await joinRoom(game, { url: "http://localhost:8787", roomId: "friday" });
 * room.setInput({ x: 1 });
 * draw(room.view());
 */
export function joinRoom<T extends GameTypes>(
  typedGame: Game<T>,
  options: JoinOptions<T>,
): Promise<ClientRoom<T>> {
  return joinWithKey(typedGame, options);
}

/** @internal With the lobby's key: one for which a seat is reserved, or one that it has taken already. */
export async function joinWithKey<T extends GameTypes>(
  typedGame: Game<T>,
  options: JoinOptions<T>,
  lobbyKey?: string | SeatKey,
): Promise<ClientRoom<T>> {
  const game = anyGame(typedGame);
  checkFields("bad_option", "options", options, {
    ...playOptionRules(game),
    ...JOIN_RULES,
    roomId: anything,
    create: optional(aBoolean),
    resume: optional(
      either(aBoolean, ["a room.resumeKey", (key) => /^\s*[\da-f]{32}\s*$/i.test(`${key}`)]),
    ),
  });
  const hook: JoinHook = Reflect.get(globalThis, JOIN_HOOK) ?? ((given, join) => join(given));
  const join = async (chosen: JoinOptions): Promise<ClientRoom> => {
    const client = await hook(chosen, (given) => connect(game, given, lobbyKey));
    joinedWith.set(client, [game, chosen]);
    return roomOf(client, {});
  };
  const resumes = options.resume === true && !options.spectate && !lobbyKey;
  const rematch =
    resumes &&
    (await returnToRematch(storageName(options), (roomId) =>
      join({ ...options, roomId, create: false }),
    ));
  return (rematch || (await join(options))) as ClientRoom<T>;
}

/** @internal Under this a browser keeps what it knows of a room. */
export const storageName = ({ url, roomId }: Pick<JoinOptions, "url" | "roomId">): string =>
  `rollroom ${socketUrl(url, normalizeRoomId(roomId))}`;

/** After this long, a room has tried the calls that it owed for a player who left. */
const JUST_LEFT_MS = 10_000;

let lastLeft: { readonly roomId: string; readonly url: string; readonly atMs: number } | undefined;

/** The room of this server in which the page gave up a seat a moment ago, if any. */
const justLeft = (server: JoinOptions["url"]): string | undefined =>
  lastLeft &&
  Date.now() - lastLeft.atMs < JUST_LEFT_MS &&
  socketUrl(server, lastLeft.roomId) === lastLeft.url
    ? lastLeft.roomId
    : undefined;

async function connect(
  game: Game,
  options: JoinOptions,
  lobbyKey?: string | SeatKey,
): Promise<Client> {
  const { token, resume = false, signal } = options;
  const roomId = normalizeRoomId(options.roomId);
  const url = socketUrl(options.url, roomId);
  const WebSocket = socketClass(options);
  await prepare(game);

  const aborted = (): RollroomError =>
    new RollroomError("aborted", "The join was aborted.", { cause: signal?.reason });
  // Before the key is taken, which a second call in the same page may be about to ask for.
  if (signal?.aborted) throw aborted();
  const name = options.spectate ? "" : storageName(options);
  const seat = typeof lobbyKey === "object" ? lobbyKey : await takeKey(name, lobbyKey ?? resume);
  let client: Client;
  try {
    if (signal?.aborted) throw aborted();
    const { key, newSeat, noNewSeat } = seat;
    const open = (options.transport ?? openSocket) as typeof openSocket;
    const platform: Platform = {
      ...realClock,
      random: () => Math.random(),
      connect: (events, route) =>
        open(WebSocket, route?.url || (route?.forwards ? forwarded(url) : url), token, events),
    };
    const own = { roomId, newSeat, noNewSeat, leftRoomId: justLeft(options.url) };
    client = startClient(game, createClientMode, { ...options, ...own }, key, platform);
  } catch (thrown) {
    seat.unlock?.();
    throw thrown;
  }
  watchPage(client, name, seat, resume === true);
  const leave = (): void => client.leave();
  signal?.addEventListener("abort", leave);
  await new Promise<void>((resolve, reject) => {
    client.on("status", (status) => {
      signal?.removeEventListener("abort", leave);
      if (status !== "closed") return resolve();
      const seatIsGone = client.playerId && (!client.error || client.error.code === "kicked");
      if (seatIsGone) lastLeft = { roomId, url, atMs: Date.now() };
      reject(client.error ?? aborted());
    });
  });
  return client;
}
