import { expect, onTestFinished, test } from "vitest";
import { serve } from "../../src/hosts/node.ts";
import { Downloads, MAX_DOWNLOADS } from "../../src/server/runner/downloads.ts";
import { verifyReplay } from "../../src/testing/index.ts";
import { probe } from "../support/games.ts";

async function download(options) {
  const server = await serve(probe, { dataDir: false, port: 0, log() {}, ...options });
  onTestFinished(() => server.close());
  await fetch(`${server.url}/rooms`, { method: "POST", body: '{"id":"a"}' });
  return fetch(`${server.url}/rooms/a/replay`);
}

test("replays are private until the server says otherwise", async () => {
  const response = await download({});
  expect(response.status).toBe(403);
  expect((await response.json()).error.message).toMatch(/authorizeAdmin option, or publicReplays/);
});

test("publicReplays opens them, whatever authorize would say", async () => {
  const authorize = ({ action }) => action === "create";
  const response = await download({ publicReplays: true, authorize });
  expect(await verifyReplay(probe, await response.arrayBuffer())).toMatchObject({
    ok: true,
    lastFrame: 0,
    truncated: false,
  });
});

test("downloads go at the reader's pace, are limited, and a stalled one gives way", async () => {
  let nowMs = 0;
  let made = 0;
  async function* endless() {
    for (;;) yield Uint8Array.of(made++);
  }
  const downloads = new Downloads({ now: () => nowMs }, expect.unreachable);
  const start = () => downloads.start(endless());
  const streams = Array.from({ length: MAX_DOWNLOADS }, start);
  expect(start).toThrow(/sending 16 replays/);
  await streams.pop().cancel();
  start();
  await expect.poll(() => made).toBe(MAX_DOWNLOADS);
  expect(start).toThrow(/sending 16 replays/);
  nowMs += 11_000;
  start();
  expect((await new Response(streams[0]).arrayBuffer()).byteLength).toBe(1);
});

test("a download whose storage fails is logged, and ends", async () => {
  const failures = [];
  async function* failing() {
    yield Uint8Array.of(1, 2);
    throw new Error("the disk is gone");
  }
  const stream = new Downloads(Date, ({ message }) => void failures.push(message)).start(failing());
  expect((await new Response(stream).arrayBuffer()).byteLength).toBe(2);
  expect(failures).toEqual(["the disk is gone"]);
});
