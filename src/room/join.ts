// A socket enters its room. Admission has decided on it already, so nothing here asks anyone.
import { fail, RollroomError } from "../base/error.ts";
import { checkIdentity, identityOf, withGeneratorOf } from "../protocol/identity.ts";
import type { Hello } from "../protocol/upstream.ts";
import { Peer } from "../stream/peer.ts";
import type { Socket } from "../stream/transport.ts";
import type { RoomContext } from "./context.ts";
import type { NewRoom } from "./lifecycle.ts";
import type { Match } from "./match/match.ts";
import type { Room } from "./room.ts";
import type { Grant } from "./seats/grant.ts";
import { playerJson } from "./seats/seats.ts";

/** A hello that admission has allowed. */
export interface JoinRequest {
  readonly hello: Hello;
  readonly grant: Grant;
  /** The room to make, if there is none. */
  readonly create: NewRoom | undefined;
  /** Since the hello arrived. The client sets its clock by that moment. */
  readonly waitedMs: number;
  /** Since the socket opened. Of two pages with one key, the later socket's keeps the seat. */
  readonly openForMs: number;
}

function checkVersion({ game, settings }: RoomContext, hello: Hello): void {
  if (settings.superseded && hello.version > game.version) {
    fail(
      "version_mismatch",
      `This match began under version ${game.version} of the game, and finishes under it. Join another room.`,
    );
  }
  // Where a mode has two generators, only the room's draws count, so a page may have either.
  checkIdentity(hello, identityOf(withGeneratorOf(game, hello)));
}

function matchFor({ context, life }: Room, { hello, grant, create }: JoinRequest): Match {
  if (life.exists || !create) return life.open();
  // A join that will be refused must not leave a room behind.
  if (hello.role === "player") playerJson(context, hello, grant.data);
  try {
    return life.create(create);
  } catch (thrown) {
    if (!(thrown instanceof RollroomError && thrown.code === "bad_payload")) throw thrown;
    return fail(
      "bad_payload",
      `"${context.game.name}" needs a payload, so create the room with POST /rooms first. ${thrown.message}`,
    );
  }
}

/**
 * A match that has no place for the peer closes it.
 *
 * @throws if the page's game is not the room's, or as creating or opening the room does.
 */
export function join(room: Room, socket: Socket, request: JoinRequest, wallMs: number): Peer {
  const { context, life, sockets } = room;
  const { hello, grant, waitedMs, openForMs } = request;
  const { game, figures, clock } = context;
  room.setTime(wallMs);
  checkVersion(context, hello);
  const match = matchFor(room, request);
  const peer = new Peer(socket, game.tickRate, figures, clock.nowMs - openForMs);
  peer.hello = hello;
  peer.helloAtMs = peer.heardAtMs = clock.nowMs - waitedMs;
  sockets.add(peer, grant.userId);
  sockets.guard(peer, () => {
    const seat = match.seats.find(hello, grant);
    // A newcomer must not inherit what follows from the leaves of seats that have expired.
    if (!seat) room.runLeaves();
    else room.resume({ hello, seat });
    if (room.stopped) return;
    for (const arrival of life.reservations?.arrive(peer, grant) ?? []) {
      sockets.guard(arrival.peer, () => {
        match.admit(arrival.peer, arrival.peer.hello as Hello, arrival.grant);
        arrival.peer.admitted = true;
        arrival.peer.heardAtMs = clock.nowMs;
      });
    }
    if (!match.running) room.tick(wallMs);
  });
  return peer;
}
