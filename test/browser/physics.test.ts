import { expect, onTestFinished, test } from "vitest";
import { testPhysicsReplays } from "../rapier/golden/suite.ts";
import { launch, newPage } from "../support/browsers.ts";
import { overlap } from "../support/layout.ts";
import { afterCuttingLink } from "../support/links.ts";
import { until } from "../support/processes.ts";
import { startWorkerd } from "../support/workerd.ts";

testPhysicsReplays("chromium", "firefox");

test("Crateball on workerd: a late joiner in Firefox finds the crates scattered, and agrees", async () => {
  const server = await startWorkerd("examples/physics/worker.ts", {
    assets: "examples/physics/public",
  });
  onTestFinished(() => server.close());
  const errors = [];
  async function enter(name) {
    const browser = await launch(name);
    onTestFinished(() => browser.close());
    const page = await newPage(browser);
    page.on("pageerror", (error) => errors.push(error.message));
    await page.setViewport({ width: 400, height: 260 });
    await page.goto(`${server.url}/?room=derby`, { timeout: 0 });
    await page.waitForFunction(() => window.room, { polling: 30, timeout: 0 });
    await page.evaluate(() => {
      window.hashes = {};
      room.on("confirmed", ({ frame, hash }) => Object.assign(hashes, { [frame]: hash }));
    });
    return page;
  }

  const first = await enter("chromium");
  await first.keyboard.down("d");
  await until(async () => {
    await first.keyboard.press(" ");
    return first.evaluate(() => [...room.confirmed.state.crates.values()].some(Boolean));
  });

  const late = await enter("firefox");
  await late.keyboard.down("a");
  await first.evaluate(() =>
    room.on("confirmed", ({ state }) => {
      window.jumped ||= state.runners.get(2)?.vy > 0;
    }),
  );
  await until(async () => {
    await late.keyboard.press("w", { delay: 50 });
    return first.evaluate(() => window.jumped);
  });
  const pages = [first, late];
  const shared = await until(async () => {
    const [a, b] = await Promise.all(pages.map((page) => page.evaluate(() => hashes)));
    const frames = Object.keys(b).filter((frame) => a[frame] && b[frame]);
    return frames.length > 180 && [a, b].map((hashes) => frames.map((frame) => hashes[frame]));
  });
  expect(shared[1]).toEqual(shared[0]);
  for (const page of pages) expect(await page.evaluate(() => room.stats.desyncs)).toBe(0);

  const controls = () =>
    first.$$eval("#touch, #join", (all) => all.filter((it) => it.offsetWidth).map((it) => it.id));
  const session = await first.createCDPSession();
  await session.send("Emulation.setTouchEmulationEnabled", { enabled: true });
  expect(await controls()).toEqual(["touch"]);
  await first.goto(`${server.url}/?room=derby&spectate`, { timeout: 0 });
  await first.waitForFunction(() => window.room, { polling: 30, timeout: 0 });
  expect(await controls()).toEqual(["join"]);
  await first.click("#network");
  expect(await overlap(first, "#panel", "#pitch")).toBe(false);
  expect(await afterCuttingLink(first, server.url, "#banner")).toMatch(/no such match/);
  expect(errors).toEqual([]);
}, 300_000);
