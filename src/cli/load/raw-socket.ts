// The least of a WebSocket client. A library's costs more for each message than the server pays, and
// makes a buffer for every read.
import { randomBytes } from "node:crypto";
import { isIP, type Socket, connect as tcp } from "node:net";
import { connect as tls } from "node:tls";
import { RollroomError } from "../../base/error.ts";
import { beatAsText } from "../../protocol/beat.ts";
import type { ClientSocket, SocketEvents } from "../../stream/transport.ts";

const FINAL = 0x80;
const [TEXT, BINARY, CLOSE, PING, PONG] = [1, 2, 8, 9, 10];
const MASKED = 0x80;
const MAX_HEAD_BYTES = 64 << 10;

/** Every socket reads into this one, and is done with it before the next read. */
const scratch = Buffer.alloc(64 << 10);

/** A message that `received` is given lasts only until that returns. */
export class RawSocket implements ClientSocket {
  /** The code of the server's closing frame, once it has sent one. */
  closeCode: number | undefined;
  readonly #host: string;
  readonly #socket: Socket;
  readonly #events: SocketEvents;
  readonly #token: string | undefined;
  #state: "opening" | "open" | "closed" = "opening";
  #isPaused = false;
  #unparsed: Buffer | undefined;
  readonly #fragments: Buffer[] = [];

  constructor(url: string, events: SocketEvents, token?: string) {
    const { protocol, hostname, port, host, pathname, search } = new URL(url);
    const isSecure = /^(wss|https):/.test(protocol);
    const name = hostname.replace(/^\[|\]$/g, "");
    this.#host = host;
    this.#events = events;
    this.#token = token;
    const options = {
      host: name,
      port: Number(port || (isSecure ? 443 : 80)),
      servername: isIP(name) ? undefined : name,
      onread: { buffer: scratch, callback: (length: number) => this.#read(length) },
    };
    this.#socket = (isSecure ? tls(options) : tcp(options)).setNoDelay();
    this.#socket.on("error", (cause: NodeJS.ErrnoException) =>
      this.#lose(cause.code ?? cause.message, cause),
    );
    this.#socket.on("end", () => this.#lose("it was closed"));
    const head = [
      `GET ${pathname}${search} HTTP/1.1`,
      `Host: ${host}`,
      "Connection: Upgrade",
      "Upgrade: websocket",
      "Sec-WebSocket-Version: 13",
      `Sec-WebSocket-Key: ${randomBytes(16).toString("base64")}`,
    ];
    this.#socket.write(`${head.join("\r\n")}\r\n\r\n`);
  }

  /** While it is paused, messages gather in the kernel, and one system call later takes them all. */
  set paused(paused: boolean) {
    if (paused === this.#isPaused || this.#state !== "open") return;
    this.#isPaused = paused;
    if (paused) this.#socket.pause();
    else this.#socket.resume();
  }

  send(bytes: Uint8Array<ArrayBuffer>): void {
    this.#write(typeof beatAsText(bytes) === "string" ? TEXT : BINARY, bytes);
  }

  /** What was sent goes out first. Nothing more is reported. */
  close(): void {
    this.paused = false;
    this.#write(CLOSE, new Uint8Array());
    if (this.#state === "open") this.#socket.end();
    else if (this.#state === "opening") this.#socket.destroy();
    this.#state = "closed";
  }

  /** Up to 64 KiB. A mask of zeros leaves the bytes as they are. */
  #write(opcode: number, bytes: Uint8Array): void {
    if (this.#state !== "open") return;
    const { length } = bytes;
    const size = length < 126 ? [MASKED | length] : [MASKED | 126, length >> 8, length];
    this.#socket.write(Buffer.from([FINAL | opcode, ...size, 0, 0, 0, 0, ...bytes]));
  }

  #lose(why: string, cause?: Error): void {
    const wasClosed = this.#state === "closed";
    this.#state = "closed";
    this.#socket.destroy();
    if (wasClosed) return;
    const message = `No connection to ${this.#host}: ${why}.`;
    this.#events.lost(new RollroomError("unreachable", message, { cause }));
  }

  #read(length: number): true {
    const chunk = scratch.subarray(0, length);
    const bytes = this.#unparsed ? Buffer.concat([this.#unparsed, chunk]) : chunk;
    let at = this.#state === "opening" ? this.#takeHead(bytes) : 0;
    for (let from = -1; this.#state === "open" && at > from; at = this.#takeFrame(bytes, at)) {
      from = at;
    }
    const hasRest = at < bytes.length && this.#state !== "closed";
    this.#unparsed = hasRest ? Buffer.from(bytes.subarray(at)) : undefined;
    return true;
  }

  /** Returns where the answer to the upgrade ends, or 0 if it is not all here. */
  #takeHead(bytes: Buffer): number {
    const end = bytes.indexOf("\r\n\r\n");
    if (end < 0 && bytes.length < MAX_HEAD_BYTES) return 0;
    const status = /^HTTP\/1\.\d (\d{3})/.exec(bytes.toString("latin1", 0, 12))?.[1];
    if (status === "101") {
      this.#state = "open";
      this.#events.opened(this.#token);
    } else {
      this.#lose(`it answered ${status ? `HTTP ${status}` : "without HTTP"}. Check the url`);
    }
    return end + 4;
  }

  /** Handles the frame that starts at `at` and returns where it ends, or `at` if it is not all here. */
  #takeFrame(bytes: Buffer, at: number): number {
    const short = bytes[at + 1] ?? 0;
    const start = at + (short < 126 ? 2 : short === 126 ? 4 : 10);
    if (start > bytes.length) return at;
    const length =
      short < 126 ? short : short === 126 ? bytes.readUInt16BE(at + 2) : bytes.readUInt32BE(at + 6);
    if (start + length > bytes.length) return at;
    const payload = bytes.subarray(start, start + length);
    const header = bytes[at] as number;
    const opcode = header & 0x0f;
    if (opcode === PING) this.#write(PONG, payload);
    else if (opcode === CLOSE) {
      this.closeCode = length >= 2 ? payload.readUInt16BE() : undefined;
      this.#lose("it was closed");
    } else if (!(header & FINAL)) this.#fragments.push(Buffer.from(payload));
    // The only text is a beat, whose one byte is the same as in binary.
    else if (opcode === TEXT || opcode === BINARY) this.#events.received(payload);
    else if (opcode !== PONG) {
      this.#events.received(Buffer.concat([...this.#fragments.splice(0), payload]));
    }
    return start + length;
  }
}
