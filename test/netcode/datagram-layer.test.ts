// The layer alone, on a network that the test controls packet by packet.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { VirtualTime } from "../../src/base/virtual-time.ts";
import { WELCOME } from "../../src/protocol/downstream.ts";
import { withDatagrams } from "../../src/stream/datagrams/client-end.ts";
import * as limits from "../../src/stream/datagrams/limits.ts";
import { SessionBroker } from "../../src/stream/datagrams/server-end.ts";
import * as wire from "../../src/stream/datagrams/wire.ts";

const ONE_WAY_MS = 25;

/** A message that says which it is. The first byte is a type that the protocol could have. */
const message = (index, length = 12) =>
  Uint8Array.from({ length }, (_, i) => (i ? (index >> (8 * (i % 2))) + (i >> 1) : 3));
const text = (bytes) => Buffer.from(bytes).toString("latin1");

/**
 * A page and a server. `fate(end, bytes)` lists what arrives of each datagram that `end` sends, as
 * `[extra ms, bytes]`. The socket and the stream are reliable, and the stream is cut into pieces.
 */
function pair({ socketMs = ONE_WAY_MS, streamMs = ONE_WAY_MS, welcome = true } = {}) {
  const time = new VirtualTime();
  const clock = { now: () => time.nowMs, setTimer: (run, ms) => time.after(ms, run) };
  const end = () => ({ sent: [], got: [], gotAtMs: [], datagrams: [], onSocket: [], streamed: 0 });
  const [page, server] = [end(), end()];
  const net = { time, page, server, dials: [], fate: (_, bytes) => [[0, bytes]] };
  const receiver = (to) => (bytes) => {
    to.got.push(text(bytes));
    to.gotAtMs.push(time.nowMs);
  };
  const session = (from, mine, theirs) => {
    from.session = {
      sendDatagram(bytes) {
        from.datagrams.push({
          atMs: time.nowMs,
          size: bytes.length,
          ...wire.decodeDatagram(bytes),
        });
        for (const [ms, arriving] of net.fate(from, bytes)) {
          time.after(ONE_WAY_MS + ms, () => theirs.events?.datagram(arriving));
        }
      },
      sendOnStream(bytes) {
        from.streamed++;
        for (const piece of [bytes.subarray(0, 5), bytes.subarray(5, 9), bytes.subarray(9)]) {
          time.after(streamMs, () => mine.events && theirs.events?.streamed(piece));
        }
      },
      close: () => delete mine.events,
    };
    return (events) => {
      from.events = mine.events = events;
      return from.session;
    };
  };
  net.broker = new SessionBroker(clock, () => "secret", { port: 1 });
  const dial = (offer) => {
    net.dials.push({ atMs: time.nowMs, ...offer });
    const [near, far] = [{}, {}];
    time.after(ONE_WAY_MS, () => net.broker.attach(offer.ticket, session(server, far, near)));
    return session(page, near, far);
  };
  const connect = (events) => {
    const raw = {
      send(bytes) {
        server.onSocket.push(bytes);
        time.after(socketMs, () => events.received(bytes));
      },
      close: (_, reason) => time.after(socketMs, () => events.lost(reason)),
      unsentBytes: () => 0,
    };
    server.handlers = net.broker.connect(raw, (socket) => {
      server.socket = socket;
      return { received: receiver(server), closed: () => (server.closed = true) };
    });
    return {
      send(bytes) {
        page.onSocket.push(bytes);
        time.after(socketMs, () => server.handlers.received(bytes));
      },
      close: () => time.after(socketMs, server.handlers.closed),
    };
  };
  const lost = (reason) => (page.closed = reason);
  page.socket = withDatagrams(connect, dial, clock)({ received: receiver(page), lost });

  net.run = (ms) => time.runUntil(time.nowMs + ms);
  net.send = (from, length) => {
    const bytes = message(from.sent.length, length);
    from.sent.push(text(bytes));
    from.socket.send(bytes);
  };
  /** Sends at 60 Hz, and returns how long each message took. */
  net.stream = (from, count, length) => {
    const [to, startMs, first] = [from === page ? server : page, time.nowMs, from.sent.length];
    for (let i = 0; i < count; i++) {
      net.send(from, length);
      net.run(16);
    }
    net.run(2000);
    expect(to.got).toEqual(from.sent);
    return to.gotAtMs.slice(first).map((atMs, i) => atMs - startMs - 16 * i);
  };
  /** When `from` put its message number `seq` in a datagram. */
  net.copies = (from, seq) =>
    from.datagrams.filter((it) => it.messages.some((m) => m.seq === seq)).map((it) => it.atMs);
  if (!welcome) return net;
  server.sent.push(text([WELCOME]));
  server.socket.send(Uint8Array.of(WELCOME));
  net.run(1000 + socketMs);
  return net;
}

const dropping = (lost) => (from, bytes) => (lost(from, bytes) ? [] : [[0, bytes]]);
const bytesOf = (datagrams) => datagrams.reduce((sum, { size }) => sum + size, 0);

describe("whatever becomes of the datagrams", () => {
  const delay = fc.oneof(fc.constant(0), fc.nat(60), fc.nat(3000));
  const arrival = fc.oneof(
    { weight: 6, arbitrary: fc.record({ delay }) },
    fc.record({ delay, cutTo: fc.nat(40) }),
    fc.record({ delay, junk: fc.uint8Array({ maxLength: 40 }) }),
  );
  const fates = fc.array(fc.array(arrival, { maxLength: 3 }), { minLength: 1, maxLength: 40 });
  const length = fc.oneof(
    fc.nat(40),
    fc.nat(400),
    fc.integer({ min: 950, max: 1050 }),
    fc.nat(5000),
  );
  const side = fc.constantFrom("page", "server");
  const steps = fc.array(
    fc.oneof(
      { weight: 12, arbitrary: fc.record({ side, length }) },
      { weight: 8, arbitrary: fc.record({ waitMs: fc.nat(40) }) },
      fc.record({ waitMs: fc.nat(6000) }),
      fc.record({ side, deafMs: fc.nat(7000) }),
      fc.record({ side, endSession: fc.constant(true) }),
    ),
    { maxLength: 120, size: "max" },
  );
  const speeds = fc.record({ socketMs: fc.nat(400), streamMs: fc.nat(400) });

  function playOut(speed, fate, script) {
    const net = pair(speed);
    let turn = 0;
    net.fate = (from, bytes) =>
      (net.time.nowMs < from.deafUntilMs ? [] : fate[turn++ % fate.length]).map((it) => [
        it.delay,
        it.junk ?? bytes.subarray(0, it.cutTo),
      ]);
    for (const step of script) {
      if ("length" in step) net.send(net[step.side], step.length);
      else if ("waitMs" in step) net.run(step.waitMs);
      else if ("deafMs" in step) net[step.side].deafUntilMs = net.time.nowMs + step.deafMs;
      else net[step.side].events.closed();
    }
    return net;
  }

  test("every message arrives once and in order, and soon", () => {
    const used = { datagrams: 0, stream: 0, resumes: 0 };
    fc.assert(
      fc.property(speeds, fates, steps, (...scenario) => {
        const { page, server, run } = playOut(...scenario);
        // The stalest echo, then the silence that ends the wait, then the slowest socket.
        run(ONE_WAY_MS + 3000 + limits.UNACKNOWLEDGED_MS + 400 + 100);
        expect([server.got, page.got]).toEqual([page.sent, server.sent]);
        const all = [...page.datagrams, ...server.datagrams];
        expect(Math.max(...all.map(({ size }) => size))).toBeLessThanOrEqual(1000);
        used.datagrams += all.some(({ messages }) => messages.length);
        used.stream += server.streamed > 0;
        used.resumes += page.onSocket.some((bytes) => wire.decodeResume(bytes) !== undefined);
      }),
      { numRuns: 300 },
    );
    expect(Math.min(...Object.values(used))).toBeGreaterThan(30);
  });

  test("all that was sent before a close arrives before it", () => {
    fc.assert(
      fc.property(speeds, fates, steps, side, (speed, fate, script, closer) => {
        const net = playOut(speed, fate, script);
        const other = closer === "page" ? net.server : net.page;
        net[closer].socket.close(1000, "done");
        net.run(speed.socketMs);
        expect(other.closed).toBeTruthy();
        expect(other.got).toEqual(net[closer].sent);
        net.run(10_000);
        const datagrams = net.page.datagrams.length + net.server.datagrams.length;
        net.run(10_000);
        expect(net.page.datagrams.length + net.server.datagrams.length).toBe(datagrams);
      }),
    );
  });
});

describe("a loss", () => {
  test.each([12, 200, 900])("of a %i-byte frame costs one send interval", (length) => {
    const net = pair();
    let count = 0;
    net.fate = dropping((from) => from === net.server && ++count % 7 === 0);
    const delays = net.stream(net.server, 200, length);
    expect(Math.max(...delays)).toBeGreaterThan(ONE_WAY_MS);
    expect(Math.max(...delays)).toBeLessThanOrEqual(ONE_WAY_MS + limits.REPEAT_MS);
  });

  test.each([1, 2])("of a lone input, %i times over, costs 4 ms each", (losses) => {
    const net = pair();
    let count = 0;
    net.fate = dropping((from) => from === net.page && ++count <= losses);
    expect(net.stream(net.page, 1)).toEqual([ONE_WAY_MS + 4 * losses]);
  });

  test("of every early copy is made good by later ones, which stop at the acknowledgement", () => {
    const net = pair();
    const untilMs = net.time.nowMs + 300;
    net.fate = dropping((from) => from === net.page && net.time.nowMs < untilMs);
    const [tookMs] = net.stream(net.page, 1);
    expect(tookMs).toBeLessThan(300 + limits.PROBE_MS);
    expect(net.page.onSocket).toEqual([]);
    expect(net.copies(net.page, 0).filter((atMs) => atMs >= untilMs)).toHaveLength(1);
  });

  test("is reported, and an overtaken or doubled datagram is not", () => {
    const lossWith = (fate) => {
      const net = pair();
      let count = 0;
      net.fate = (from, bytes) => (from === net.server ? fate(++count, bytes) : [[0, bytes]]);
      net.stream(net.server, 600);
      return net.page.socket.stats.loss;
    };
    expect(lossWith((n, bytes) => (n % 10 ? [[0, bytes]] : []))).toBeCloseTo(0.1, 1);
    expect(lossWith((n, bytes) => [n % 10 ? 0 : 40, 50].map((ms) => [ms, bytes]))).toBeLessThan(
      0.01,
    );
  });
});

describe("repetition", () => {
  test("stays within its cap, however much is sent", () => {
    const net = pair();
    for (let frame = 0; frame < 300; frame++) {
      for (let i = 0; i < 10; i++) net.send(net.server, 900);
      net.run(10);
    }
    net.run(500);
    expect(net.page.got).toEqual(net.server.sent);
    const repeats = net.server.datagrams.flatMap(({ messages }) => messages).length - 3000;
    const capBytes = limits.REPEAT_BYTES_PER_MS * (3500 + limits.REPEAT_BURST_MS);
    expect(900 * repeats).toBeLessThanOrEqual(capBytes);
    expect(900 * repeats).toBeGreaterThan(capBytes / 2);
  });

  test("backs off under heavy loss", () => {
    const bytesAt = (oneIn) => {
      const net = pair();
      let count = 0;
      net.fate = dropping((from) => from === net.server && ++count % oneIn === 0);
      net.stream(net.server, 600);
      return bytesOf(net.server.datagrams.slice(-300));
    };
    expect(bytesAt(3)).toBeLessThan(0.7 * bytesAt(20));
  });
});

test("a snapshot takes the stream, and what follows it waits its turn and then goes by datagram", () => {
  const net = pair({ streamMs: 600 });
  net.send(net.server, 30_000);
  const delays = net.stream(net.server, 100);
  expect([delays[0], delays.at(-1)]).toEqual([600, ONE_WAY_MS]);
  expect(net.copies(net.server, 1)).toEqual([]);
  expect(net.server.onSocket).toHaveLength(2);
});

describe("the way back to the socket", () => {
  test.each(["page", "server"])("is taken within a second when the %s goes unheard", (side) => {
    const net = pair();
    net.fate = dropping((from) => from === net[side]);
    expect(Math.max(...net.stream(net[side], 100))).toBeLessThan(1000);
    expect(net.page.socket.stats).toBeUndefined();
  });

  test("is taken when probes cross and messages do not", () => {
    const net = pair();
    net.fate = dropping((_, bytes) => bytes.length > 100);
    expect(Math.max(...net.stream(net.page, 200, 200))).toBeLessThan(1100);
  });

  test.each([1500, 20_000])("is left again after an outage of %i ms", (outageMs) => {
    const net = pair();
    const untilMs = net.time.nowMs + outageMs;
    net.fate = dropping(() => net.time.nowMs < untilMs);
    net.broker.setAddress({ port: 2 });
    net.run(outageMs);
    expect(net.page.socket.stats).toBeUndefined();
    net.run(outageMs);
    expect(net.page.socket.stats.transport).toBe("webtransport");
    expect(net.dials.at(-1).port).toBe(outageMs > limits.SESSION_SILENCE_MS ? 2 : 1);
  });

  test("costs the socket only the offer where UDP is blocked, and a few tries an hour", () => {
    const net = pair({ welcome: false });
    net.fate = () => [];
    net.server.socket.send(Uint8Array.of(WELCOME));
    expect(new Set(net.stream(net.page, 100))).toEqual(new Set([ONE_WAY_MS]));
    net.run(3_600_000);
    expect(net.page.onSocket.map(text)).toEqual(net.page.sent);
    expect(net.server.onSocket).toHaveLength(2);
    expect(net.dials.length).toBeLessThanOrEqual(10);
  });
});

describe("the server", () => {
  const forged = (net, messages, header = {}) =>
    net.server.events.datagram(
      wire.encodeDatagram({ number: 1, echo: 0, loss: 0, ack: 0, messages, ...header }),
    );

  test("gives a ticket only with the welcome, and honours it only while the socket is open", () => {
    const net = pair({ welcome: false });
    const open = () => ({ sendDatagram() {}, close() {} });
    net.send(net.server);
    net.run(1000);
    expect([net.dials, net.broker.attach("secret", open)]).toEqual([[], false]);
    net.server.socket.send(Uint8Array.of(WELCOME));
    expect(["guess", "secret"].map((it) => net.broker.attach(it, open))).toEqual([false, true]);
    net.server.handlers.closed();
    expect(net.broker.attach("secret", open)).toBe(false);
  });

  test.each([
    ["junk", (net) => net.server.events.datagram(new Uint8Array(3))],
    ["repeats", (net) => forged(net, [])],
    ["RESUMEs", (net) => net.server.handlers.received(wire.encodeResume(0))],
  ])("closes a page that floods it with %s, which the room never sees", (_, send) => {
    const net = pair();
    for (let i = 0; i < 11_000; i++) send(net);
    net.run(100);
    expect([net.page.closed, net.server.closed, net.server.got]).toEqual([
      "rate_limited",
      true,
      [],
    ]);
  });

  test("holds only so much behind a gap", () => {
    const net = pair();
    for (let seq = 1; seq <= 1000; seq++) forged(net, [{ seq, bytes: message(seq, 900) }]);
    forged(net, [{ seq: 0, bytes: message(0) }]);
    expect(net.server.got.length).toBeGreaterThan(200);
    expect(net.server.got.join("").length).toBeLessThanOrEqual(limits.MAX_HELD_BYTES);
  });

  test("ends a session whose stream announces too long a message, and plays on", () => {
    const net = pair();
    net.server.events.streamed(Uint8Array.of(0, 0, 0, 0, 255, 255, 255, 255));
    expect(net.stream(net.server, 1)).toEqual([ONE_WAY_MS]);
    expect(text(net.server.onSocket.at(-1))).toBe(net.server.sent.at(-1));
  });

  test.each([{ ack: 99 }, { echo: 99 }])("ignores a datagram that claims %o", (header) => {
    const net = pair();
    forged(net, [{ seq: 0, bytes: message(0) }], header);
    expect(net.server.got).toEqual([]);
    forged(net, [{ seq: 0, bytes: message(0) }]);
    expect(net.server.got).toHaveLength(1);
  });

  test("counts what is not acknowledged as unsent, so that a slow reader is found", () => {
    const net = pair({ streamMs: 500 });
    net.send(net.server, 30_000);
    expect(net.server.socket.unsentBytes()).toBe(30_000);
    net.run(600);
    expect(net.server.socket.unsentBytes()).toBe(0);
  });
});
