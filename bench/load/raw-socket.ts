// The least of a WebSocket client. A library's would cost the generator more than the server pays.
import { connect, type Socket } from "node:net";

const BINARY = 0x82;
const CLOSE = 0x88;
const PING = 0x89;
const PONG = 0x8a;
const MASKED = 0x80;

/** Every socket reads into this one, and is done with it before the next read. */
const scratch = Buffer.alloc(64 << 10);

export interface RawEvents {
  opened(): void;
  received(message: Uint8Array): void;
  closed(why: string): void;
}

export class RawSocket {
  /** Reads only when `drain` is called, and so takes many messages in one system call. */
  lazy = false;
  readonly #socket: Socket;
  readonly #events: RawEvents;
  #isOpen = false;
  #unparsed: Buffer | undefined;

  constructor(address: string, events: RawEvents) {
    const { hostname, port, host, pathname, search } = new URL(address);
    this.#events = events;
    this.#socket = connect({
      host: hostname,
      port: Number(port),
      noDelay: true,
      onread: {
        buffer: scratch,
        callback: (length) => {
          this.#read(scratch.subarray(0, length));
          return !this.lazy;
        },
      },
    });
    this.#socket.on("error", ({ message }) => events.closed(message));
    this.#socket.on("end", () => events.closed("The connection ended."));
    const head = [
      `GET ${pathname}${search} HTTP/1.1`,
      `Host: ${host}`,
      "Connection: Upgrade",
      "Upgrade: websocket",
      "Sec-WebSocket-Version: 13",
      `Sec-WebSocket-Key: ${Buffer.alloc(16).toString("base64")}`,
    ];
    this.#socket.write(`${head.join("\r\n")}\r\n\r\n`);
  }

  /** Up to 64 KiB. A mask of zeros leaves the bytes as they are. */
  send(bytes: Uint8Array, opcode = BINARY): void {
    const { length } = bytes;
    const size = length < 126 ? [MASKED | length] : [MASKED | 126, length >> 8, length];
    this.#socket.write(Buffer.from([opcode, ...size, 0, 0, 0, 0, ...bytes]));
  }

  drain(): void {
    this.#socket.resume();
  }

  destroy(): void {
    this.#socket.destroy();
  }

  #read(chunk: Buffer): void {
    const bytes = this.#unparsed ? Buffer.concat([this.#unparsed, chunk]) : chunk;
    let at = 0;
    for (let end = this.#take(bytes, at); end > at; end = this.#take(bytes, at)) at = end;
    this.#unparsed = at < bytes.length ? Buffer.from(bytes.subarray(at)) : undefined;
  }

  /** Handles what starts at `at` and returns where it ends, or `at` if it is not all here. */
  #take(bytes: Buffer, at: number): number {
    if (!this.#isOpen) {
      const end = bytes.indexOf("\r\n\r\n");
      if (end < 0) return at;
      this.#isOpen = bytes.includes("HTTP/1.1 101");
      if (!this.#isOpen) this.#events.closed(bytes.toString("utf8", 0, end));
      else this.#events.opened();
      return this.#isOpen ? end + 4 : at;
    }
    const short = bytes[at + 1] ?? 0;
    const start = at + (short < 126 ? 2 : short === 126 ? 4 : 10);
    if (start > bytes.length) return at;
    const length =
      short < 126 ? short : short === 126 ? bytes.readUInt16BE(at + 2) : bytes.readUInt32BE(at + 6);
    if (start + length > bytes.length) return at;
    const payload = bytes.subarray(start, start + length);
    if (bytes[at] === BINARY) this.#events.received(payload);
    else if (bytes[at] === PING) this.send(payload, PONG);
    else this.#events.closed(bytes[at] === CLOSE ? `${payload.subarray(2)}` : "An unknown frame.");
    return start + length;
  }
}
