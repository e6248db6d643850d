import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { createOverlay } from "../src/page/overlay/index.ts";
import { SERIES } from "../src/page/overlay/readings.ts";

beforeEach(() => vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] }));
afterEach(() => vi.useRealTimers());

/** A wrapped socket, and what comes out at each end as [what, when]. */
function connect(conditions) {
  const [up, down] = [[], []];
  let real;
  class Socket {
    readyState = 1;
    constructor() {
      real = this;
    }
    send = (bytes) => up.push([bytes[0], performance.now()]);
    close = () => up.push(["close", performance.now()]);
  }
  const overlay = createOverlay({ WebSocket: Socket });
  overlay.setConditions(conditions);
  const socket = new overlay.WebSocket("ws://127.0.0.1/");
  socket.onmessage = ({ data }) => down.push([data, performance.now()]);
  socket.onclose = () => down.push(["close", performance.now()]);
  const both = (value) => {
    socket.send(Uint8Array.of(value));
    real.onmessage({ data: value });
  };
  return { overlay, socket, real, up, down, both };
}

test("with the sliders at zero, nothing waits", () => {
  const { socket, real, up, down, both } = connect({});
  socket.binaryType = "arraybuffer";
  both(7);
  expect([up, down]).toEqual([[[7, 0]], [[7, 0]]]);
  expect([real.binaryType, vi.getTimerCount()]).toEqual(["arraybuffer", 0]);
});

test("latency is added half each way, and a close waits behind the last message", () => {
  const { socket, real, up, down, both } = connect({ latencyMs: 200 });
  both(1);
  socket.close();
  real.onclose({});
  vi.runAllTimers();
  for (const end of [up, down]) expect(end.flat()).toEqual([1, 100, "close", 100]);
});

test("jitter spreads the delays, and neither it nor a moved slider reorders", () => {
  const { overlay, up, down, both } = connect({ jitterMs: 80 });
  for (let i = 0; i < 200; i++) {
    if (i === 150) overlay.setConditions({ jitterMs: 0 });
    both(i);
    vi.advanceTimersByTime(10);
  }
  for (const end of [up, down]) {
    expect(end.map(([value]) => value)).toEqual([...Array(200).keys()]);
    const delays = end.map(([value, atMs]) => atMs - 10 * value);
    expect(new Set(delays).size).toBeGreaterThan(10);
    expect(Math.max(...delays)).toBeLessThanOrEqual(80);
  }
});

test("a stall holds both directions, and ends in a burst", () => {
  const { up, down, both } = connect({ stallMs: 600 });
  vi.advanceTimersByTime(4900);
  for (const value of [1, 2, 3, 4]) {
    both(value);
    vi.advanceTimersByTime(300);
  }
  for (const end of [up, down]) expect(end.map(([, at]) => at)).toEqual([4900, 5600, 5600, 5800]);
});

test("the graphs show rates and the mean depth of recent rollbacks", () => {
  const before = { rollbacks: 3, resimulatedFrames: 50, bytesReceived: 1000, bytesSent: 10 };
  const now = { rollbacks: 5, resimulatedFrames: 62, bytesReceived: 1200, bytesSent: 20 };
  const read = (a, b) =>
    SERIES.map((it) =>
      it.read({ rttMs: 80, leadFrames: 4, rollbackFrames: 3, budgetDelayFrames: 2, ...a }, b, 0.5),
    );
  expect(read(now, before)).toEqual([80, 4, 3, 6, 2, 400, 20]);
  expect(read(now, now)).toEqual([80, 4, 3, 0, 2, 0, 0]);
});

test("bad conditions are refused by name, and change nothing", () => {
  const { overlay } = connect({ latencyMs: 50 });
  expect(() => overlay.setConditions({ jitterMs: 5, latencyMs: -1 })).toThrow("latencyMs must be");
  expect(() => overlay.setConditions({ lag: 5 })).toThrow('no field "lag"');
  expect(() => overlay.show(Promise.resolve())).toThrow("joinRoom resolved to");
  overlay.setConditions({ stallMs: 10, latencyMs: undefined });
  expect(overlay.conditions).toEqual({ latencyMs: 50, jitterMs: 0, stallMs: 10 });
});
