import { joinRoom } from "rollroom/client";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import game from "../../examples/rails/game.ts";
import { WIDTH } from "../../examples/rails/rules/field.ts";
import { launch, newPage } from "../support/browsers.ts";
import { hardToTap, overlap } from "../support/layout.ts";
import { afterCuttingLink } from "../support/links.ts";
import { until } from "../support/processes.ts";
import { startWorkerd } from "../support/workerd.ts";

test("a click hits the rival under the mouse, the switch draws it, and a death gets a kill cam", async () => {
  const server = await startWorkerd("examples/rails/worker.ts", {
    assets: "examples/rails/public",
  });
  onTestFinished(server.close);
  const chromium = await launch("chromium");
  onTestFinished(() => chromium.close());
  const errors = [];
  const page = await newPage(chromium);
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (line) => line.type() === "error" && errors.push(line.text()));

  // Three people leave the page the last seat, and no bot any.
  const people = [];
  while (people.length < 3) {
    const room = await joinRoom(game, { url: server.url, roomId: "duel", WebSocket });
    onTestFinished(() => room.leave());
    people.push(room);
  }
  const [rival] = people;
  // Small, since there is no GPU to draw with.
  await page.setViewport({ width: 660, height: 400 });
  await page.goto(`${server.url}/?room=duel`, { timeout: 0 });
  const banner = () => page.$eval("#banner", (it) => it.textContent);
  await until(async () => (await banner()) === "");
  await page.click("#rewound");

  const ids = [rival.playerId, await page.evaluate(() => room.playerId)];
  const runners = () => ids.map((id) => rival.confirmed.state.runners.get(id));
  rival.setInput({ y: -1 });
  await page.keyboard.down("w");
  await until(() => runners().every((runner) => runner?.y < 22));
  const box = await (await page.$("canvas")).boundingBox();
  const [{ x, y }] = runners();
  const hitsBy = [];
  rival.onEffect("shot", {
    confirm: (_, { from, hit }) => hit === rival.playerId && hitsBy.push(from.id),
  });
  await until(async () => {
    await page.mouse.click(box.x + (x * box.width) / WIDTH, box.y + (y * box.width) / WIDTH);
    return hitsBy.includes(ids[1]);
  });

  // Low on the field, where the idle players stand, only a rewound target is drawn in gold.
  const showsGold = () =>
    page.$eval("canvas", (canvas) => {
      const { width, height } = canvas;
      const { data } = canvas.getContext("2d").getImageData(0, height / 3, width, height / 2);
      return data.some(
        (red, i) => i % 4 === 0 && red > 240 && data[i + 1] > 210 && data[i + 2] < 120,
      );
    });
  const firingUntil = (aim, condition) =>
    until(() => {
      rival.setInput({ aim, fire: true });
      return condition();
    });
  await firingUntil(Math.PI, showsGold);
  await firingUntil(0, async () => (await banner()) === "Kill cam: as Player 1 saw it");
  expect(await page.evaluate(() => room.stats.desyncs)).toBe(0);

  // Neither the banner nor the Network panel covers any of the field, in a window of any shape.
  const covering = () =>
    Promise.all(["#banner", "#panel"].map((it) => overlap(page, it, "canvas")));
  await page.click("#network");
  for (const [width, height] of [
    [1000, 700],
    [660, 360],
  ]) {
    await page.setViewport({ width, height });
    expect(await covering(), `${width} px`).toEqual([false, false]);
  }

  // On a phone the Network panel leaves the move stick free, and the field's styles leave it alone.
  await page.setViewport({ width: 360, height: 640, hasTouch: true });
  await until(async () => (await page.evaluate(() => window.room?.status)) === "connected");
  await page.tap("#network");
  expect(await page.evaluate(() => document.elementFromPoint(80, 510).id)).toBe("move");
  expect([await covering(), await hardToTap(page)]).toEqual([[false, false], []]);
  const graph = await page.$eval(".rollroom-overlay canvas", (it) => {
    const { marginBottom, outlineStyle } = getComputedStyle(it);
    return [it.offsetHeight, marginBottom, outlineStyle];
  });
  expect(graph).toEqual([24, "0px", "none"]);
  const latency = "[name=latencyMs]";
  await page.$eval(latency, (it) => Object.assign(it, { value: 500 }).oninput());
  await page.tap("#network");
  await page.tap("#network");
  expect(await page.$eval(latency, (it) => it.value)).toBe("0");

  expect(await afterCuttingLink(page, server.url, "#banner")).toMatch(/no such match/);
  expect(errors).toEqual([]);
});
