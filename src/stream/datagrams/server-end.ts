import { RollroomError } from "../../base/error.ts";
import { TokenBucket } from "../../base/token-bucket.ts";
import { beatAsBytes } from "../../protocol/beat.ts";
import { WELCOME } from "../../protocol/downstream.ts";
import { BURST_MS } from "../limits.ts";
import { refuse } from "../peer.ts";
import type { Accept, Socket, SocketHandlers } from "../transport.ts";
import { ChannelDriver } from "./driver.ts";
import { ARRIVALS_PER_SECOND, ARRIVING_BYTES_PER_MS, MAX_HELD_BYTES, REPEAT_MS } from "./limits.ts";
import type { Clock, OpenSession } from "./session.ts";
import { encodeOffer, type Offer } from "./wire.ts";

export type SessionAddress = Omit<Offer, "ticket">;

/**
 * Ties sessions to sockets. A socket is sent a secret ticket with its welcome, and a session that
 * shows the ticket carries that socket's messages. So a session needs no checks of its own: only a
 * page that `origins`, `authorize` and the limits have let in can open one.
 */
export class SessionBroker {
  readonly #clock: Clock;
  readonly #newTicket: () => string;
  readonly #offered = new Map<string, { socket: Socket; driver: ChannelDriver }>();
  #address: SessionAddress;

  constructor(clock: Clock, newTicket: () => string, address: SessionAddress) {
    this.#clock = clock;
    this.#newTicket = newTicket;
    this.#address = address;
  }

  /** Tells every page too, for the next session that it opens. */
  setAddress(address: SessionAddress): void {
    this.#address = address;
    for (const [ticket, { socket }] of this.#offered) this.#offer(socket, ticket);
  }

  /** Returns false, having opened nothing, unless `ticket` is that of an open socket. */
  attach(ticket: string, open: OpenSession): boolean {
    const offered = this.#offered.get(ticket);
    offered?.driver.attach(open);
    return !!offered;
  }

  /** For a socket whose page has asked for an offer. */
  connect(raw: Socket, accept: Accept): SocketHandlers {
    const ticket = this.#newTicket();
    // The room limits the messages that it is given, and never sees repeats or junk.
    const arrivals = new TokenBucket(ARRIVALS_PER_SECOND / 1000, BURST_MS);
    const volume = new TokenBucket(ARRIVING_BYTES_PER_MS, BURST_MS);
    const driver = new ChannelDriver(this.#clock, {
      repeatMs: REPEAT_MS,
      maxHeldBytes: MAX_HELD_BYTES,
      sendOnSocket: (bytes) => raw.send(bytes),
      deliver: (bytes) => handlers.received(bytes),
      admits(bytes, nowMs) {
        if (arrivals.spend(1, nowMs) && volume.spend(bytes, nowMs)) return true;
        const why = "The client sent more packets than a player can. See docs/errors.md#limits.";
        refuse(socket, new RollroomError("rate_limited", why));
        handlers.closed();
        return false;
      },
    });
    const stop = (): void => {
      this.#offered.delete(ticket);
      driver.close();
    };
    const socket: Socket = {
      send: (bytes) => {
        driver.send(bytes);
        if (bytes[0] !== WELCOME || driver.closed || this.#offered.has(ticket)) return;
        this.#offered.set(ticket, { socket: raw, driver });
        this.#offer(raw, ticket);
      },
      close(code, reason) {
        stop();
        raw.close(code, reason);
      },
      unsentBytes: () => raw.unsentBytes() + driver.channel.unacknowledgedBytes,
    };
    const handlers = accept(socket);
    return {
      received(message) {
        const data = beatAsBytes(message);
        if (typeof data === "string") handlers.received(data);
        else driver.fromSocket(data);
      },
      closed() {
        stop();
        handlers.closed();
      },
    };
  }

  #offer(socket: Socket, ticket: string): void {
    socket.send(encodeOffer({ ...this.#address, ticket }));
  }
}
