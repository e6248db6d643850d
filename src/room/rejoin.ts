// A host may drop a sleeping room from memory and keep its sockets open, as Cloudflare does. Each
// comes back here, with what the room had left with it, before anything else happens to the new room.
import { fail } from "../base/error.ts";
import { PROTOCOL_VERSION } from "../protocol/header.ts";
import { Peer } from "../stream/peer.ts";
import type { KeptSocket, Socket } from "../stream/transport.ts";
import type { Room } from "./room.ts";

/**
 * A match that has moved on closes the peer, whose page then comes back as after any restart.
 *
 * @throws as opening the room does.
 */
export function rejoin(room: Room, socket: Socket, kept: KeptSocket, wallMs: number): Peer {
  const { game, identity, figures, clock } = room.context;
  if (kept.protocol !== PROTOCOL_VERSION) fail("restarting", "The server was deployed.");
  const match = room.life.open();
  room.setTime(wallMs);
  // Older than any socket whose hello is still to come.
  const peer = new Peer(socket, game.tickRate, figures, -Infinity);
  // A page in state mode holds what the old room last sent it, and the new one cannot tell what.
  const epoch = game.mode.hidesState ? 0 : kept.epoch;
  peer.hello = { ...identity, ...kept.hello, returning: true, json: "", epoch, frame: kept.frame };
  peer.helloAtMs = peer.heardAtMs = clock.nowMs;
  peer.admitted = true;
  peer.restAgain(kept);
  room.sockets.add(peer, kept.userId);
  room.sockets.guard(peer, () => match.readmit(peer, kept));
  return peer;
}
