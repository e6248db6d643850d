// What the datagram layer asks of its platform: a WebTransport session, and a clock.
import type { Bytes } from "../../base/bytes.ts";

/** Until it has opened, it drops its datagrams. No method may call back before it returns. */
export interface Session {
  /** It may be lost, doubled or overtaken. */
  sendDatagram(bytes: Bytes): void;
  /** Called only once a datagram has arrived. */
  sendOnStream(bytes: Bytes): void;
  /** What is still on its way may be lost. */
  close(): void;
}

export interface SessionEvents {
  datagram(bytes: Uint8Array): void;
  /** The stream's next bytes, cut at any place. */
  streamed(chunk: Uint8Array): void;
  /** The session closed, or never opened. It may be called more than once. */
  closed(): void;
}

/** No event may be reported before it returns. */
export type OpenSession = (events: SessionEvents) => Session;

export interface Clock {
  /** Never goes backwards. */
  now(): number;
  /** Returns a function that cancels the timer. */
  setTimer(run: () => void, delayMs: number): () => void;
}
