import { afterAll, beforeAll, expect, test } from "vitest";
import { launch, newPage } from "../support/browsers.ts";
import { overlap } from "../support/layout.ts";
import { startWorkerd } from "../support/workerd.ts";

let server;
let browser;
const errors = [];

beforeAll(async () => {
  server = await startWorkerd("examples/swarm/worker.ts", { assets: "examples/swarm/public" });
  browser = await launch("chromium");
});
afterAll(() => Promise.all([browser?.close(), server?.close()]));

const waitFor = (page, condition, ...args) =>
  page.waitForFunction(condition, { polling: 50, timeout: 0 }, ...args);

/** Each with storage of its own, or a new tab would resume the seat of a closed one. */
async function enter(url) {
  const page = await newPage(await browser.createBrowserContext());
  page.on("pageerror", (error) => errors.push(error.message));
  await page.setViewport({ width: 480, height: 360 });
  await page.goto(url, { timeout: 0 });
  await waitFor(page, () => window.room?.status === "connected");
  return page;
}

const desyncsOn = (page) => page.evaluate(() => room.stats.desyncs);

test("a player gathers motes on workerd, and a late joiner draws them and stays in sync", async () => {
  const first = await enter(server.url);
  await first.keyboard.down("d");
  await waitFor(first, () => room.confirmed.state.beacons[0].x > 450);
  expect(await desyncsOn(first)).toBe(0);
  // One page at a time leaves a small machine enough. The player keeps the seat.
  const url = first.url();
  await first.close();

  const late = await enter(url);
  const joinedAt = await late.evaluate(() => room.confirmed.frame);
  await waitFor(late, (frame) => room.confirmed.frame > frame + 30, joinedAt);
  await waitFor(late, () => document.querySelectorAll("#scores li").length === 2);
  const seen = await late.evaluate(() => {
    const { data } = document
      .getElementById("field")
      .getContext("2d")
      .getImageData(0, 0, 1280, 720);
    let lit = 0;
    for (let i = 2; i < data.length; i += 4) lit += +(data[i] > 60);
    const { swarm, beacons } = room.confirmed.state;
    const scores = [...document.querySelectorAll("#scores li")].map((row) => row.textContent);
    return { lit, scores, motes: swarm.motes.count, held: beacons[0].motes };
  });
  expect(seen.motes).toBe(100_000);
  expect(seen.held).toBeGreaterThan(500);
  expect(seen.lit).toBeGreaterThan(50_000);
  expect(seen.scores).toEqual([
    expect.stringMatching(/^Player 1: \d/),
    expect.stringMatching(/^You: \d/),
  ]);
  await late.click("#network");
  const [panel, advice] = await late.$$eval("#panel, footer", (all) =>
    all.map((it) => it.getBoundingClientRect().toJSON()),
  );
  expect([panel.height > 0, panel.bottom <= advice.top]).toEqual([true, true]);
  expect(await overlap(late, "#panel", "#field")).toBe(false);
  expect(await desyncsOn(late)).toBe(0);
  await late.goto(url.slice(0, -1), { timeout: 0 });
  await waitFor(late, () => /no such match/.test(document.getElementById("status").textContent));
  expect(errors).toEqual([]);
});
