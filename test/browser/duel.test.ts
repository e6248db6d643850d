import { quickMatch } from "rollroom/lobby";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import game from "../../examples/duel/game.ts";
import { launch } from "../support/browsers.ts";
import { until } from "../support/processes.ts";
import { startWorkerd } from "../support/workerd.ts";

test("on a phone, a rated match pauses for a hidden tab, moves the ratings, outlives a reload, and has a rematch", async () => {
  const options = { assets: "examples/duel/public", d1: ["RATINGS"] };
  const server = await startWorkerd("examples/duel/worker.ts", options);
  onTestFinished(server.close);
  const chromium = await launch("chromium");
  onTestFinished(() => chromium.close());
  const errors = [];
  const page = await chromium.newPage();
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (line) => line.type() === "error" && errors.push(line.text()));
  await page.setViewport({ width: 360, height: 640, hasTouch: true });
  await page.goto(server.url, { timeout: 0 });
  const shows = (id, text) =>
    until(async () => (await page.$eval(`#${id}`, (it) => it.textContent)).includes(text));
  const tooSmall = () =>
    page.$$eval("button, label, #name, #stick", (all) =>
      all
        .filter((it) => it.offsetWidth && Math.min(it.offsetWidth, it.offsetHeight) < 44)
        .map((it) => it.outerHTML),
    );

  expect(await tooSmall()).toEqual([]);
  await page.type("#name", "<i>Ada");
  await page.tap("#rated");
  const token = `${"s".repeat(16)} Bob`;
  const rival = await quickMatch(game, { url: server.url, queue: "rated", token, WebSocket });
  onTestFinished(() => rival.leave());
  await shows("line", "Round 1");
  expect(await tooSmall()).toEqual([]);
  const ada = (room) => room.confirmed.state.fighters.find(({ name }) => name === "<i>Ada");
  await shows(`name-${ada(rival).slot}`, "<i>Ada");
  await page.tap("label");
  await shows("figures", "Delay");

  const front = await chromium.newPage();
  await until(() => rival.confirmed.state.awaitedId === ada(rival).id);
  await front.close();
  await page.bringToFront();
  await until(() => rival.confirmed.state.awaitedId === null);

  // Leaving forfeits. A rematch is with the ratings that this has moved.
  expect(await page.evaluate(() => room.stats.desyncs)).toBe(0);
  rival.leave();
  await shows("message", "You win");
  await page.reload({ timeout: 0 });
  await shows("message", "You win");
  await page.tap("#rematch");
  await shows("about-0", "you · 1016");
  expect(await page.evaluate(() => room.id)).not.toBe(rival.id);
  expect(errors).toEqual([]);
});
