import { fail } from "../base/error.ts";
import { realClock } from "../base/timers.ts";
import { withDatagrams } from "../stream/datagrams/client-end.ts";
import type { OpenSession } from "../stream/datagrams/session.ts";
import { type Offer, WANTS_OFFER } from "../stream/datagrams/wire.ts";
import type { Connect } from "../stream/transport.ts";
import { sessionOver } from "../webtransport/session.ts";
import type { Slowed } from "./overlay/slow-socket.ts";
import { openSocket, type Transport } from "./web-socket.ts";

export type { Transport };

function dial(socketHost: string, { port, ticket, hash }: Offer): OpenSession {
  // Chromium tries only ::1 for this name, and a server listens on 127.0.0.1 by default.
  const host = hash && socketHost === "localhost" ? "127.0.0.1" : socketHost;
  const connect = (): WebTransport =>
    new WebTransport(`https://${host}:${port}/${ticket}`, {
      congestionControl: "low-latency",
      ...(hash && {
        serverCertificateHashes: [{ algorithm: "sha-256", value: Uint8Array.from(hash) }],
      }),
    });
  return sessionOver(connect, (transport) => transport.createBidirectionalStream());
}

const open: typeof openSocket = (Socket, url, token, events) => {
  if (typeof WebTransport === "undefined") return openSocket(Socket, url, token, events);
  const asking = new URL(url);
  asking.searchParams.set(...WANTS_OFFER);
  const connect: Connect = (inner) => openSocket(Socket, asking.href, token, inner);
  // The overlay's sliders slow a session as they slow its socket.
  const { slowSession = (session: OpenSession) => session } = Socket as Partial<Slowed>;
  const dialOffer = (offer: Offer): OpenSession => slowSession(dial(asking.hostname, offer));
  return withDatagrams(connect, dialOffer, realClock)(events);
};

/**
 * Plays over datagrams where the browser, the network and the server allow it, so that a lost
 * packet holds up no others. The match starts on a WebSocket, and goes back to it if they stop.
 *
 * @example
 * const room = await joinRoom(game, { url, roomId, transport: webTransport() });
 * room.stats.transport; // "websocket", and a moment later "webtransport"
 */
export function webTransport(): Transport;
export function webTransport(...given: unknown[]): Transport {
  // `joinRoom` calls it with arguments if it is passed without its brackets.
  if (given.length) fail("bad_option", "Write transport: webTransport(), with no arguments.");
  return open as unknown as Transport;
}
