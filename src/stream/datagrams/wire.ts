// Each end numbers its messages from 0, and sends each by one of three ways.
//
//   On the WebSocket a message goes as it is, and has the number after that of the one before it.
//   The layer's own messages begin with 255, a header that the protocol leaves to it:
//     255 OFFER   JSON: where the page may open a WebTransport session
//     255 RESUME  the number of the next message on the socket
//
//   On the QUIC stream: its number (u32), its length (u32), the message.
//
//   In a datagram:
//     tag       u32; tells this layout from junk, and from any later one
//     number    of this datagram, from 1
//     echo      the highest number that has arrived from the other end
//     loss      u8: the share of the other end's datagrams that went missing, in 255ths
//     ack       how many of the other end's messages have been delivered
//     messages  a count, and for each its number minus that of the one before, and its bytes
//
// Numbers are varints. There is no checksum, since QUIC authenticates every packet.

import { type Bytes, Reader, Writer } from "../../base/bytes.ts";

const CONTROL = 255;
const OFFER = 0;
const RESUME = 1;
const TAG = 0x01_d7_a6_52;
const STREAM_HEADER_BYTES = 8;

/** The most that a datagram's header takes, and the most that it adds to each message. */
export const HEADER_BYTES = 30;
export const MESSAGE_HEADER_BYTES = 4;

/** A page adds this parameter to its socket's URL, to be sent an offer. Its value is the version. */
export const WANTS_OFFER = ["datagrams", "1"] as const;

export interface Offer {
  /** On the host of the socket's URL. */
  readonly port: number;
  /** The secret that ties a session to this socket. */
  readonly ticket: string;
  /** The SHA-256 of a certificate that no authority has signed. */
  readonly hash?: readonly number[] | undefined;
}

export interface Numbered {
  readonly seq: number;
  readonly bytes: Uint8Array;
}

export interface Datagram {
  readonly number: number;
  readonly echo: number;
  readonly loss: number;
  readonly ack: number;
  /** In ascending order. */
  readonly messages: readonly Numbered[];
}

/** Undefined if `bytes` do not hold exactly what `read` expects. */
function readWhole<T>(bytes: Uint8Array, read: (reader: Reader) => T): T | undefined {
  try {
    const reader = new Reader(bytes);
    const value = read(reader);
    return reader.left ? undefined : value;
  } catch {
    return undefined;
  }
}

export const encodeOffer = (offer: Offer): Bytes =>
  new Writer().u8(CONTROL).u8(OFFER).text(JSON.stringify(offer)).finish();

export const decodeOffer = (bytes: Uint8Array): Offer | undefined =>
  bytes[0] === CONTROL && bytes[1] === OFFER
    ? readWhole(bytes.subarray(2), (reader) => JSON.parse(reader.text()))
    : undefined;

export const encodeResume = (seq: number): Bytes =>
  new Writer().u8(CONTROL).u8(RESUME).uint(seq).finish();

export const decodeResume = (bytes: Uint8Array): number | undefined =>
  bytes[0] === CONTROL && bytes[1] === RESUME
    ? readWhole(bytes.subarray(2), (reader) => reader.uint())
    : undefined;

export function encodeDatagram({ number, echo, loss, ack, messages }: Datagram): Bytes {
  const writer = new Writer().u32(TAG).uint(number).uint(echo);
  writer.u8(Math.round(255 * loss)).uint(ack);
  let before = 0;
  writer.list(messages, ({ seq, bytes }) => {
    writer.uint(seq - before).blob(bytes);
    before = seq;
  });
  return writer.finish();
}

export const decodeDatagram = (bytes: Uint8Array): Datagram | undefined =>
  readWhole(bytes, (reader) => {
    if (reader.u32() !== TAG) return undefined;
    let seq = 0;
    return {
      number: reader.uint(),
      echo: reader.uint(),
      loss: reader.u8() / 255,
      ack: reader.uint(),
      messages: reader.list(() => {
        seq += reader.uint();
        return { seq, bytes: reader.blob() };
      }),
    };
  });

export const encodeStreamed = ({ seq, bytes }: Numbered): Bytes =>
  new Writer().u32(seq).u32(bytes.length).raw(bytes).finish();

/** Finds the messages in a QUIC stream, which arrives cut at any place. */
export class StreamDecoder {
  readonly #maxBytes: number;
  /** A header while `#seq` is undefined, and otherwise that message. */
  #part = new Uint8Array(STREAM_HEADER_BYTES);
  #filled = 0;
  #seq: number | undefined;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  /** The messages that `chunk` completes, or undefined if one is too long. */
  read(chunk: Uint8Array): Numbered[] | undefined {
    const messages: Numbered[] = [];
    for (let rest = chunk; ; ) {
      const taken = rest.subarray(0, this.#part.length - this.#filled);
      this.#part.set(taken, this.#filled);
      this.#filled += taken.length;
      if (this.#filled < this.#part.length) return messages;
      rest = rest.subarray(taken.length);
      let nextBytes = STREAM_HEADER_BYTES;
      if (this.#seq === undefined) {
        const header = new Reader(this.#part);
        this.#seq = header.u32();
        nextBytes = header.u32();
        if (nextBytes > this.#maxBytes) return undefined;
      } else {
        messages.push({ seq: this.#seq, bytes: this.#part });
        this.#seq = undefined;
      }
      this.#part = new Uint8Array(nextBytes);
      this.#filled = 0;
    }
  }
}
