import { RollroomError } from "../base/error.ts";
import type { Peer } from "../stream/peer.ts";
import type { RoomContext } from "./context.ts";
import type { Lifecycle } from "./lifecycle.ts";

/** A room's open sockets: those in the match, and those that wait for the rest of their party. */
export class Sockets {
  readonly #room: RoomContext;
  readonly #life: Lifecycle;
  /** Each with its user, where `authorize` said. */
  readonly #peers = new Map<Peer, string | undefined>();

  constructor(room: RoomContext, life: Lifecycle) {
    this.#room = room;
    this.#life = life;
  }

  /** When the next one is given up, in the room's time. */
  get deadlineMs(): number {
    let next = Infinity;
    for (const peer of this.#peers.keys()) next = Math.min(next, peer.deadlineMs);
    return next;
  }

  add(peer: Peer, userId: string | undefined): void {
    this.#peers.set(peer, userId);
  }

  /** Whatever goes wrong with one socket closes that socket alone. */
  guard(peer: Peer, work: () => void): void {
    if (peer.closed) return;
    try {
      work();
    } catch (thrown) {
      if (!(thrown instanceof RollroomError)) throw thrown;
      peer.close(thrown);
    }
    if (peer.closed) this.#forget(peer);
  }

  /** Closes those whose time is up, and forgets all that have closed. */
  sweep(): void {
    for (const peer of this.#peers.keys()) {
      if (this.#room.clock.nowMs >= peer.deadlineMs) peer.close(peer.timeout);
      if (peer.closed) this.#forget(peer);
    }
  }

  closeAll(error: RollroomError): void {
    for (const peer of this.#peers.keys()) peer.close(error);
  }

  #forget(peer: Peer): void {
    const { match } = this.#life;
    const userId = this.#peers.get(peer);
    if (this.#peers.delete(peer) && peer.error) {
      const { code, message } = peer.error;
      const details = { code, message, playerId: match?.connections.peers.get(peer)?.id, userId };
      this.#room.log(code === "game_error" ? "error" : "info", "socket_closed", details);
    }
    match?.connections.remove(peer);
  }
}
