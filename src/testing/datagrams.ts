import type { Bytes } from "../base/bytes.ts";
import type { Link } from "../base/link/link.ts";
import { Pipe } from "../base/link/pipe.ts";
import { withDatagrams } from "../stream/datagrams/client-end.ts";
import { SessionBroker } from "../stream/datagrams/server-end.ts";
import type { Clock, OpenSession, Session, SessionEvents } from "../stream/datagrams/session.ts";
import type { ClientSocket, Connect, SocketEvents } from "../stream/transport.ts";
import type { VirtualServer } from "./server.ts";

const STREAM_RETRY_MS = 250;

/** A socket's two directions. What breaks one of them breaks that direction of its sessions too. */
interface Pipes {
  readonly up: Pipe;
  readonly down: Pipe;
}

type Acceptor = Pick<VirtualServer, "accept">;

export type OpenSocket = (acceptor: Acceptor, events: SocketEvents) => ClientSocket & Pipes;

/** One end of a simulated WebTransport session. Like Deno, it is not told when the other closes. */
class VirtualSession implements Session {
  other: VirtualSession | undefined;
  readonly #events: SessionEvents;
  readonly #run: (event: () => void) => void;
  readonly #crosses: () => boolean;
  readonly #datagrams: Pipe;
  readonly #stream: Pipe;
  readonly #waiting: Bytes[] = [];
  readonly #time: Link["time"];
  #closed = false;

  constructor(
    link: Link,
    toClient: boolean,
    crosses: () => boolean,
    events: SessionEvents,
    run: (event: () => void) => void,
  ) {
    this.#time = link.time;
    this.#events = events;
    this.#run = run;
    this.#crosses = crosses;
    this.#datagrams = new Pipe(link, toClient);
    this.#stream = new Pipe(link, toClient);
  }

  sendDatagram(bytes: Bytes): void {
    const { other } = this;
    if (!other) return;
    this.#datagrams.sendOnce(bytes.length, () => {
      if (this.#crosses()) other.#hear((events) => events.datagram(bytes));
    });
  }

  sendOnStream(bytes: Bytes): void {
    this.#stream.send(bytes.length, () => {
      if (this.#waiting.push(bytes) === 1) this.#passStreamed();
    });
  }

  close(): void {
    this.#closed = true;
  }

  /** A stream never skips: what cannot cross is sent again until it can. */
  #passStreamed(): void {
    const { other } = this;
    if (this.#closed || !other) return;
    if (!this.#crosses()) this.#time.after(STREAM_RETRY_MS, () => this.#passStreamed());
    else for (const bytes of this.#waiting.splice(0)) other.#hear((it) => it.streamed(bytes));
  }

  #hear(tell: (events: SessionEvents) => void): void {
    this.#run(() => this.#closed || tell(this.#events));
  }
}

/**
 * Both ends of the datagram layer that ships, around a simulated socket. The server's end runs
 * through the server's freezes, as a relay's does.
 */
export function overDatagrams(
  link: Link,
  client: Clock & { run(event: () => void): void },
  server: Acceptor,
  open: OpenSocket,
): Connect {
  const { time } = link;
  const clock: Clock = { now: () => time.nowMs, setTimer: (run, ms) => time.after(ms, run) };
  const broker = new SessionBroker(clock, () => "ticket", { port: 0 });
  let pipes: Pipes;

  const accept: Acceptor["accept"] = (raw, identified) => {
    let refused = false;
    const handlers = broker.connect(raw, (socket) => {
      const accepted = server.accept(socket, identified);
      refused = !accepted;
      return accepted ?? { received() {}, closed() {} };
    });
    return refused ? undefined : handlers;
  };
  const crosses = (pipe: Pipe) => () => !pipe.broken && time.nowMs >= link.udpBlockedUntilMs;
  const dial =
    ({ ticket }: { ticket: string }): OpenSession =>
    (events) => {
      const [up, down] = [crosses(pipes.up), crosses(pipes.down)];
      const near = new VirtualSession(link, false, up, events, client.run);
      const arrive = (): void =>
        void broker.attach(ticket, (farEvents) => {
          near.other = new VirtualSession(link, true, down, farEvents, (it) => it());
          near.other.other = near;
          return near.other;
        });
      // QUIC's handshake, the request for a session, and the opening of its stream.
      const [there, back] = [new Pipe(link, false), new Pipe(link, true)];
      const trip = (then: () => void): void => there.send(0, () => up() && back.send(0, then));
      trip(() => trip(() => there.send(0, () => up() && arrive())));
      return near;
    };
  const connect: Connect = (events) => {
    const socket = open({ accept }, events);
    pipes = socket;
    return socket;
  };
  return withDatagrams(connect, dial, client);
}
