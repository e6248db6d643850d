// A WebTransport session, as the datagram layer wants it. A page and a Deno server have the same API.
import type { Bytes } from "../base/bytes.ts";
import { quietly } from "../base/error.ts";
import type { OpenSession } from "../stream/datagrams/session.ts";

/** Past this many waiting to leave, a datagram is dropped: by its turn it would be stale. */
const MAX_QUEUED_DATAGRAMS = 16;

/**
 * By default Chromium takes a datagram only when the last has left, which it learns between tasks.
 * A page whose frames are long would send one a frame, and fall ever further behind.
 */
const BUFFERS = {
  incomingMaxBufferedDatagrams: 32,
  outgoingMaxBufferedDatagrams: 32,
  // The same, as older browsers name them.
  incomingHighWaterMark: 32,
  outgoingHighWaterMark: 32,
};

type Datagrams = WebTransportDatagramDuplexStream & { createWritable?(): WritableStream };

async function readAll(readable: ReadableStream, read: (bytes: Uint8Array) => void): Promise<void> {
  const reader = readable.getReader();
  for (let next = await reader.read(); !next.done; next = await reader.read()) read(next.value);
}

/** `openStream` gives the session's one stream, which the page opens and the server accepts. */
export const sessionOver =
  (
    connect: () => WebTransport,
    openStream: (transport: WebTransport) => Promise<WebTransportBidirectionalStream>,
  ): OpenSession =>
  (events) => {
    let transport: WebTransport | undefined;
    let datagrams: WritableStreamDefaultWriter<Bytes> | undefined;
    let stream: WritableStreamDefaultWriter<Bytes> | undefined;

    async function run(): Promise<void> {
      transport = connect();
      transport.closed.then(events.closed, events.closed);
      await transport.ready;
      const { readable, writable } = await openStream(transport);
      const duplex: Datagrams = transport.datagrams;
      // Deno's setters throw, and its defaults serve.
      quietly(() => Object.assign(duplex, BUFFERS));
      stream = writable.getWriter();
      // The standard has moved to the first, and Chromium and Firefox have only the second.
      datagrams = (duplex.createWritable?.() ?? duplex.writable).getWriter();
      await Promise.race([
        readAll(readable, events.streamed),
        readAll(duplex.readable, events.datagram),
      ]);
    }
    run().then(events.closed, events.closed);

    return {
      sendDatagram(bytes) {
        if ((datagrams?.desiredSize ?? 0) <= -MAX_QUEUED_DATAGRAMS) return;
        datagrams?.write(bytes).catch(events.closed);
      },
      sendOnStream: (bytes) => void stream?.write(bytes).catch(events.closed),
      // Some runtimes throw if it has closed already, or has not opened yet.
      close: () => quietly(() => transport?.close()),
    };
  };
