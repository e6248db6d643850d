// What a room does with each message of a socket that has joined.
import { malformed } from "../base/bytes.ts";
import { BEAT, encodeBeat } from "../protocol/beat.ts";
import {
  type Acknowledgement,
  CHAT,
  CONFIRM,
  DIAGNOSIS,
  INPUT,
  LEAVE,
  LINK,
  PING,
  REPAIR,
  SNAPSHOT_REQUEST,
  type Upstream,
  VISIBILITY,
} from "../protocol/upstream.ts";
import type { Peer } from "../stream/peer.ts";
import type { Match } from "./match/match.ts";
import type { Room } from "./room.ts";

function acknowledge(match: Match | undefined, peer: Peer, ack: Acknowledgement): void {
  match?.connections.acknowledge(peer, ack);
  if (ack.pings) peer.pong(match?.clock.timeMs ?? 0, !!match?.sendsSoonTo(peer));
}

function dispatch(room: Room, peer: Peer, message: Upstream): void {
  const match = peer.admitted ? room.life.match : undefined;
  if (message.type === PING) {
    acknowledge(match, peer, message);
    // Chat may have waited for this page to catch up, and no frame may be coming.
    match?.connections.sendHints();
  } else if (message.type === LEAVE) {
    const seat = match?.connections.peers.get(peer);
    if (seat) seat.leaving = true;
    peer.close();
  } else if (!match) {
    malformed("a message before the welcome");
  } else if (message.type === INPUT || message.type === CONFIRM) {
    acknowledge(match, peer, message);
    if (message.type === INPUT) match.input(peer, message);
    else match.confirm(peer, message.frame);
    if (match.clock.head > match.simulation.frame) room.advance();
  } else if (message.type === LINK) {
    match.linkReported(peer, message);
  } else if (message.type === VISIBILITY) {
    match.setHidden(peer, message.hidden);
  } else if (message.type === CHAT) {
    room.life.chat.fromPlayer(peer, message);
    match.heardChat();
  } else if (message.type === BEAT) {
    peer.send(encodeBeat());
  } else if (message.type === DIAGNOSIS) {
    match.connections.diagnosed(peer, message);
  } else if (message.type === SNAPSHOT_REQUEST) {
    room.runGame(() => match.connections.sendSnapshot(peer));
  } else if (message.type === REPAIR) {
    room.runGame(() => match.connections.repair(peer, message.frame));
  }
}

export function receive(room: Room, peer: Peer, data: Uint8Array | string, wallMs: number): void {
  if (room.stopped) return;
  room.setTime(wallMs);
  room.sockets.guard(peer, () => dispatch(room, peer, peer.read(data, room.context.clock.nowMs)));
}

/** The socket closed, or broke. */
export function disconnect(room: Room, peer: Peer, wallMs: number): void {
  if (room.stopped) return;
  room.setTime(wallMs);
  room.sockets.guard(peer, () => peer.close());
}
