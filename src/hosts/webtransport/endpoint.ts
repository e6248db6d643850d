// The UDP port of a Deno host or relay.
import { fail, messageOf } from "../../base/error.ts";
import { realClock } from "../../base/timers.ts";
import { type LogOptions, logFailure } from "../../server/log/log.ts";
import { SESSION_SILENCE_MS } from "../../stream/datagrams/limits.ts";
import { type SessionAddress, SessionBroker } from "../../stream/datagrams/server-end.ts";
import { WANTS_OFFER } from "../../stream/datagrams/wire.ts";
import type { Accept } from "../../stream/transport.ts";
import { sessionOver } from "../../webtransport/session.ts";
import type { Address } from "../process/runtime.ts";
import {
  type Certificate,
  makeCertificate,
  RENEW_EVERY_MS,
  readCertificate,
} from "./certificate.ts";
import { checkWebTransport, type WebTransportOptions } from "./options.ts";

interface QuicConnection {
  readonly closed: Promise<unknown>;
  close(): void;
}
interface QuicIncoming {
  accept(): Promise<QuicConnection>;
  refuse(): void;
}
interface QuicListener {
  incoming(): Promise<QuicIncoming>;
}
interface QuicEndpoint {
  readonly addr: { readonly port: number };
  listen(options: object): QuicListener;
  close(): void;
}
declare const Deno: {
  QuicEndpoint?: new (address: Address) => QuicEndpoint;
  upgradeWebTransport(connection: QuicConnection): Promise<WebTransport & { url: string }>;
};

/** Connections that have yet to show a ticket. One more is refused, and plays on its socket. */
const MAX_HANDSHAKES = 256;

const ANY_ADDRESS = ["::", "0.0.0.0"];

const QUIC = {
  alpnProtocols: ["h3"],
  maxIdleTimeout: SESSION_SILENCE_MS,
  // BBR, which unlike the default does not take every loss for congestion.
  congestionControl: "low-latency",
  // Each buffers what a stranger sends. HTTP/3 has three of its own, and a session opens two.
  maxConcurrentBidirectionalStreams: 2,
  maxConcurrentUnidirectionalStreams: 4,
};

const ignore = (): undefined => undefined;

async function acceptStream(transport: WebTransport): Promise<WebTransportBidirectionalStream> {
  return (await transport.incomingBidirectionalStreams.getReader().read()).value;
}

/**
 * Chromium sends to the first address of a name alone, so "any address" must mean both families.
 * Most systems give an IPv6 socket IPv4 too, and refuse the second. Some have no IPv6.
 *
 * @throws `bad_option`
 */
function bind(Endpoint: new (address: Address) => QuicEndpoint, { hostname, port }: Address) {
  const bound: QuicEndpoint[] = [];
  let failure: unknown;
  for (const each of ANY_ADDRESS.includes(hostname) ? ANY_ADDRESS : [hostname]) {
    try {
      bound.push(new Endpoint({ hostname: each, port: bound[0]?.addr.port ?? port }));
    } catch (thrown) {
      failure = thrown;
    }
  }
  if (bound[0]) return { bound, port: bound[0].addr.port };
  return fail("bad_option", `Could not listen on UDP ${hostname}:${port}: ${messageOf(failure)}`);
}

export class DatagramEndpoint {
  readonly #quic: readonly QuicEndpoint[];
  readonly #broker: SessionBroker;
  readonly #address: SessionAddress;
  /** Deno stops listening when a listener is collected, even one that a newer has replaced. */
  readonly #listeners: QuicListener[][] = [];
  #renewal: ReturnType<typeof setInterval> | undefined;
  #handshakes = 0;
  #closed = false;

  /** `server` is where the sockets are served. @throws `bad_option` */
  static async open(
    options: WebTransportOptions,
    server: Address,
    logging: LogOptions,
  ): Promise<DatagramEndpoint> {
    checkWebTransport(options);
    const { QuicEndpoint } = Deno;
    if (!QuicEndpoint) fail("bad_option", "options.webTransport needs deno run --unstable-net.");
    const { cert, key = "", port = server.port } = options;
    const hostname = options.hostname?.trim() ?? server.hostname;
    const certificate = cert === undefined ? await makeCertificate() : readCertificate(cert, key);
    const udp = bind(QuicEndpoint, { hostname, port });
    const endpoint = new DatagramEndpoint(udp.bound, { port: options.publicPort ?? udp.port });
    endpoint.#present(certificate);
    for (const index of udp.bound.keys()) void endpoint.#acceptAll(index);
    if (cert === undefined) {
      const failed = (thrown: unknown): void => logFailure(logging, "", thrown);
      endpoint.#renewal = setInterval(() => endpoint.renew().catch(failed), RENEW_EVERY_MS);
    }
    return endpoint;
  }

  private constructor(quic: readonly QuicEndpoint[], address: SessionAddress) {
    this.#quic = quic;
    this.#address = address;
    this.#broker = new SessionBroker(realClock, () => crypto.randomUUID(), address);
  }

  /** Puts the datagram layer under `accept`, if the page has asked for it. */
  offer(request: Request, accept: Accept): Accept {
    const [name, version] = WANTS_OFFER;
    const wanted = new URL(request.url).searchParams.get(name) === version;
    return wanted ? (socket) => this.#broker.connect(socket, accept) : accept;
  }

  /** Sessions that are open go on. */
  async renew(): Promise<void> {
    const certificate = await makeCertificate();
    if (!this.#closed) this.#present(certificate);
  }

  close(): void {
    this.#closed = true;
    clearInterval(this.#renewal);
    for (const quic of this.#quic) quic.close();
  }

  #present({ cert, key, hash }: Certificate): void {
    this.#listeners.push(this.#quic.map((quic) => quic.listen({ ...QUIC, cert, key })));
    this.#broker.setAddress({ ...this.#address, hash });
  }

  async #acceptAll(index: number): Promise<void> {
    for (;;) {
      const listener = this.#listeners.at(-1)?.[index] as QuicListener;
      // It rejects only when the endpoint has closed.
      const incoming = await listener.incoming().catch(ignore);
      if (!incoming) return;
      if (this.#handshakes >= MAX_HANDSHAKES) incoming.refuse();
      else void this.#shakeHands(incoming);
    }
  }

  async #shakeHands(incoming: QuicIncoming): Promise<void> {
    this.#handshakes++;
    let connection: QuicConnection | undefined;
    let timer: ReturnType<typeof setTimeout> | undefined;
    try {
      connection = await incoming.accept();
      // These promises reject when a connection breaks, and one that nobody awaits ends the process.
      connection.closed.catch(ignore);
      timer = setTimeout(() => connection?.close(), SESSION_SILENCE_MS);
      const transport = await Deno.upgradeWebTransport(connection);
      transport.closed.catch(ignore);
      await transport.ready;
      const ticket = new URL(transport.url).pathname.slice(1);
      const open = sessionOver(() => transport, acceptStream);
      if (!this.#broker.attach(ticket, open)) connection.close();
    } catch {
      // Anyone can send a packet, so a handshake that fails is not worth a line in the log.
      connection?.close();
    }
    clearTimeout(timer);
    this.#handshakes--;
  }
}
