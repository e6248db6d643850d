import { expect, onTestFinished, test } from "vitest";
import { launch } from "../support/browsers.ts";
import { until } from "../support/processes.ts";
import { startWorkerd } from "../support/workerd.ts";

test("on a phone a touch steers, the button splits, and a name and a line of chat stay text, also after a reload", async () => {
  const server = await startWorkerd("examples/blobs/worker.ts", {
    assets: "examples/blobs/public",
  });
  onTestFinished(server.close);
  const chromium = await launch("chromium");
  onTestFinished(() => chromium.close());
  const errors = [];
  const page = await chromium.newPage();
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (line) => line.type() === "error" && errors.push(line.text()));
  await page.setViewport({ width: 360, height: 640, hasTouch: true });
  await page.goto(server.url, { timeout: 0 });
  await page.type("#name", "<b>Ada</b>");
  await page.tap("#play");
  await until(() => page.$eval("#board", (it) => it.children.length === 10));

  const own = () =>
    page.evaluate(() =>
      [...room.confirmed.state.cells.values()].filter(({ owner }) => owner === room.playerId),
    );
  // The half that is thrown shows the aim. A bot may eat it first, so this goes on trying.
  await page.touchscreen.tap(80, 320);
  await until(async () => {
    await page.tap("#split");
    return (await own()).some(({ vx, vy }) => vx < 0 && Math.abs(vy) < 0.5);
  });

  await page.type("#line", "<img src=x> hi\n");
  await until(() => page.$eval("#log", (it) => it.textContent === "<b>Ada</b> <img src=x> hi"));
  const sizes = await page.$$eval("#hud button, #hud input", (all) =>
    all.map((it) => Math.min(it.offsetWidth, it.offsetHeight)),
  );
  expect(sizes).toEqual([44, 72]);
  expect(await page.evaluate(() => room.stats.desyncs)).toBe(0);

  const seat = await page.evaluate(() => room.playerId);
  await page.reload({ timeout: 0 });
  await page.type("#name", "Grace");
  await page.tap("#play");
  await until(() => page.evaluate((id) => window.room?.view().names.get(id) === "Grace", seat));
  expect(errors).toEqual([]);
});
