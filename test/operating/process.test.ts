// What a process asks of its runtime and its system, and what it writes to its log.
import process from "node:process";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import * as bun from "../../src/hosts/bun.ts";
import * as deno from "../../src/hosts/deno.ts";
import { serve } from "../../src/hosts/node.ts";
import { countingRepeats, MAX_REPEATS, REPEAT_PERIOD_MS } from "../../src/server/log/repeats.ts";
import { gameOf } from "./fixture/game.ts";

const game = gameOf();
afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
  vi.restoreAllMocks();
});

test("a runtime that is too old, or the wrong one, is refused in words", async () => {
  await expect(bun.serve(game)).rejects.toThrow(/rollroom\/bun runs only on Bun/);
  vi.stubGlobal("Bun", { version: "1.0.9" });
  await expect(bun.serve(game)).rejects.toThrow("needs Bun 1.0.36 or later, and this is 1.0.9.");
  vi.stubGlobal("Deno", { version: { deno: "2.4.4" } });
  await expect(deno.serveRelay({ upstream: "" })).rejects.toThrow("needs Deno 2.5.0 or later");
  vi.stubGlobal("Deno", { version: { deno: "2.10.0" } });
  await expect(deno.serveRelay({ upstream: "" })).rejects.toThrow(/url must start with/);
});

test("on Windows a server listens for no signal that Windows lacks", async () => {
  vi.spyOn(process, "platform", "get").mockReturnValue("win32");
  const listen = vi.spyOn(process, "prependListener");
  const server = await serve(game, { dataDir: false, port: 0 });
  onTestFinished(() => server.close());
  expect(listen.mock.calls.map(([signal]) => signal)).toEqual(["SIGINT", "SIGBREAK"]);
  await server.close();
  expect(process.listenerCount("SIGBREAK")).toBe(0);
});

test("repeats in the log are counted, long text is clipped, and a room's life is never left out", () => {
  vi.useFakeTimers();
  const written = [];
  const log = countingRepeats({ log: (entry) => written.push(entry) });
  const closed = { level: "info", event: "socket_closed", roomId: "a", code: "bad_message" };
  for (let i = 0; i < 500; i++) {
    log({ ...closed, message: `Start ${"x".repeat(60_000)} end.` });
    log({ level: "info", event: "joined", roomId: "a" });
  }
  log({ ...closed, code: "room_full" });
  expect(written).toHaveLength(MAX_REPEATS + 501);
  expect(written[0].message).toMatch(/^Start x{494}… \(59011 more\) …x{495} end\.$/);
  vi.advanceTimersByTime(REPEAT_PERIOD_MS);
  expect(written.at(-1)).toEqual({
    ...closed,
    event: "repeated",
    of: "socket_closed",
    roomId: "",
    count: 450,
  });
  log(closed);
  expect(written.at(-1)).toEqual(closed);
});
