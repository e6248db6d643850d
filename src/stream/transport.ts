// The seam below the room, the relay and the client. They ask one thing of a transport: whole
// messages, in order, each once, until it says that it has closed. WebSocket gives that as it is,
// and `simulate` gives it in virtual time. Another transport implements these interfaces.
import type { Bytes } from "../base/bytes.ts";
import type { RollroomError } from "../base/error.ts";
import type { Hello } from "../protocol/upstream.ts";

/** What it takes to carry on with a socket of a sleeping match, in a room that was loaded anew. */
export interface KeptSocket {
  readonly protocol: number;
  readonly epoch: number;
  /** The match sleeps after this frame, and the client has it. */
  readonly frame: number;
  readonly hello: Pick<Hello, "role" | "secret" | "instance" | "attempt" | "payloadId" | "relays">;
  readonly playerId: number | null;
  readonly userId: string | undefined;
  /** That of the client's last input or confirmation. */
  readonly lastFrame: number;
}

/** The server's end of a connection. */
export interface Socket {
  send(bytes: Bytes): void;
  /** What was sent before goes out first. `closed` must not be called before this returns. */
  close(code: number, reason: string): void;
  /** What waits in the host's send buffer; 0 where the host does not say. */
  unsentBytes(): number;
  /**
   * For a host that answers beats itself, and may drop a sleeping room from memory while its sockets
   * stay open. It hands the last `kept` back to the runner's `rejoin`. Null: there is none.
   */
  keep?: ((kept: KeptSocket | null) => void) | undefined;
}

/** What a transport tells the server about one socket. */
export interface SocketHandlers {
  received(data: Uint8Array | string): void;
  /** The socket closed or broke. It may be called more than once. */
  closed(): void;
}

/** A transport calls this on the server with each socket that has just opened. */
export type Accept = (socket: Socket) => SocketHandlers;

/** The client's end of a connection. */
export interface ClientSocket {
  send(bytes: Bytes): void;
  close(): void;
  /** For `room.stats`, while messages go by datagram. */
  readonly stats?: { readonly transport: "webtransport"; readonly loss: number } | undefined;
}

/** What a transport tells the client about one socket. */
export interface SocketEvents {
  /** `token` is for the hello. The transport fetches it, since the client cannot await. */
  opened(token: string | undefined): void;
  received(bytes: Uint8Array): void;
  /** The socket closed, or never opened. */
  lost(error: RollroomError): void;
}

/** The way to a room in a cluster, which may send a page to the process that has the room. */
export interface Route {
  /** Of that process's socket. Default: the address that the page was given. */
  readonly url?: string;
  /** The page could not get in there, and asks to be forwarded. */
  readonly forwards?: boolean;
}

/** The client calls this to open a socket. No event may be reported before it returns. */
export type Connect = (events: SocketEvents, route?: Route) => ClientSocket;
