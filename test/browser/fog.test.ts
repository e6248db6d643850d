import { expect, onTestFinished, test } from "vitest";
import { launch } from "../support/browsers.ts";
import { startWorkerd } from "../support/workerd.ts";

test("keys take a walker out of a spectator's sight, and the moon button brings it back", async () => {
  const server = await startWorkerd("examples/fog/worker.ts", { assets: "examples/fog/public" });
  onTestFinished(server.close);
  const chromium = await launch("chromium");
  onTestFinished(() => chromium.close());
  const errors = [];
  const waitFor = (page, condition) => page.waitForFunction(condition, { polling: 30, timeout: 0 });

  async function enter(query) {
    const page = await (await chromium.createBrowserContext()).newPage();
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (line) => line.type() === "error" && errors.push(line.text()));
    await page.setViewport({ width: 400, height: 400 });
    await page.goto(`${server.url}/?${query}`, { timeout: 0 });
    await waitFor(page, () => window.room?.status === "connected");
    return page;
  }

  const player = await enter("room=wood");
  const spectator = await enter("room=wood&spectate");
  await waitFor(spectator, () => document.querySelector("#scores").textContent === "Walker 1: 0");
  expect(await spectator.evaluate(() => room.confirmed.state.walkers.size)).toBe(1);
  await spectator.evaluate(() => {
    window.seen = { dark: false, moonlit: false };
    room.on("confirmed", ({ state: { walkers, embers, frame, moonUntil } }) => {
      seen.dark ||= !walkers.size;
      seen.moonlit ||= frame < moonUntil && walkers.size === 1 && embers.length > 0;
    });
  });
  await player.keyboard.down("d");
  await waitFor(spectator, () => seen.dark);
  await player.click("#moon");
  await waitFor(player, () => document.querySelector("#moon").textContent === "Moon called");
  await waitFor(spectator, () => seen.moonlit);

  const post = (path, body) => fetch(`${server.url}/rooms/${path}`, { method: "POST", body });
  const moon = JSON.stringify({ name: "moon", data: { seconds: 60 } });
  expect((await post("wood/events", moon)).status).toBe(403);
  expect((await post("nowhere/moon")).status).toBe(404);
  // The half minute may turn once between these.
  const answers = await Promise.all([1, 2, 3].map(() => post("wood/moon")));
  expect(await Promise.all(answers.map(async (it) => (await it.json()).rose))).toContain(false);
  expect(errors).toEqual([]);
});
