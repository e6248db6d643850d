import { joinRoom } from "rollroom/client";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import game from "../../examples/fog/game.ts";
import { launch, newPage } from "../support/browsers.ts";
import { overlap } from "../support/layout.ts";
import { afterCuttingLink } from "../support/links.ts";
import { until } from "../support/processes.ts";
import { startWorkerd } from "../support/workerd.ts";

test("keys take a walker out of a spectator's sight, and the moon button brings it back", async () => {
  const server = await startWorkerd("examples/fog/worker.ts", { assets: "examples/fog/public" });
  onTestFinished(server.close);
  const chromium = await launch("chromium");
  onTestFinished(() => chromium.close());
  const errors = [];
  const page = await newPage(chromium);
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (line) => line.type() === "error" && errors.push(line.text()));
  const shows = (id, text) =>
    until(async () => (await page.$eval(id, (it) => it.textContent)) === text);
  // Small, since there is no GPU to draw with.
  await page.setViewport({ width: 400, height: 320 });
  await page.goto(`${server.url}/?room=wood`, { timeout: 0 });
  await shows("#scores", "You: 0");

  const spectator = await joinRoom(game, {
    url: server.url,
    roomId: "wood",
    spectate: true,
    WebSocket,
  });
  onTestFinished(() => spectator.leave());
  expect(spectator.confirmed.state.walkers.size).toBe(1);
  const seen = { dark: false, moonlit: false };
  spectator.on("confirmed", ({ state: { walkers, embers, frame, moonUntil } }) => {
    seen.dark ||= !walkers.size;
    seen.moonlit ||= frame < moonUntil && walkers.size === 1 && embers.length > 0;
  });
  await page.keyboard.down("d");
  await until(() => seen.dark);
  await page.click("#moon");
  await until(() => page.$eval("#moon", (button) => button.disabled));
  await until(() => seen.moonlit);

  const post = (path, body) => fetch(`${server.url}/rooms/${path}`, { method: "POST", body });
  const moon = JSON.stringify({ name: "moon", data: { seconds: 60 } });
  expect((await post("wood/events", moon)).status).toBe(403);
  expect((await post("nowhere/moon")).status).toBe(404);

  await page.click("#network");
  await page.focus("[name=latencyMs]");
  await page.keyboard.press("End");
  const box = (selector) => page.$eval(selector, (it) => it.getBoundingClientRect().toJSON());
  expect((await box("#panel")).bottom).toBeLessThanOrEqual((await box("#advice")).top);
  expect(await overlap(page, "#panel", "#wood")).toBe(false);
  for (let presses = 0; presses < 2; presses++) await page.click("#network");
  expect(await page.$eval("[name=latencyMs]", (slider) => slider.value)).toBe("0");

  const lines = await page.$eval("#scores li", (entry) => {
    const oneLine = entry.offsetHeight;
    entry.textContent = "Walker 12: 144 (best 256)";
    return entry.offsetHeight / oneLine;
  });
  expect(lines).toBe(1);
  expect(await afterCuttingLink(page, server.url, "#banner")).toMatch(/no such match/);
  expect(errors).toEqual([]);
});
