// What a player sees, hears and does in a match.
import { joinRoom } from "rollroom/client";
import { expect, test } from "vitest";
import { WebSocket } from "ws";
import game from "../../../examples/arena/game.ts";
import { SEVEN_BOTS, watchShotIds } from "../../support/arena-shots.ts";
import { startCommentator } from "../../support/commentator.ts";
import { overlap } from "../../support/layout.ts";
import { until } from "../../support/processes.ts";
import {
  connected,
  enter,
  HINT_SECRET,
  PHONE,
  quietRoom,
  server,
  shipOn,
  shown,
  textOf,
  waitFor,
} from "./support.ts";

test("keys steer, a name stays text, and a reload keeps the seat", async () => {
  const page = await enter(await quietRoom("reload"));
  const start = await shipOn(page, 1);
  await page.keyboard.down("d");
  await until(async () => (await shipOn(page, 1)).x > start.x + 20);
  await page.keyboard.up("d");

  await page.click("#name", { count: 3 });
  await page.keyboard.type("<i>sw as</i>\n");
  await until(async () => (await textOf(page, "#scores")).includes("<i>sw as</i>"));
  expect(await page.$("#scores i")).toBeNull();
  for (const [typed, key] of [
    ["Never", "Escape"],
    ["\u200b\u2060", "Enter"],
  ]) {
    await page.click("#name", { count: 3 });
    await page.keyboard.sendCharacter(typed);
    await page.keyboard.press(key);
    expect(await page.$eval("#name", (box) => box.value)).toBe("<i>sw as</i>");
  }

  await page.reload({ timeout: 0 });
  await connected(page);
  expect(await page.evaluate(() => [room.playerId, room.confirmed.state.ships.size])).toEqual([
    1, 1,
  ]);
  expect(await shipOn(page, 1)).toMatchObject({ name: "<i>sw as</i>", y: start.y });
});

test("chat reaches a phone as text, and typing it does not steer", async () => {
  const link = await quietRoom("chat");
  const page = await enter(link);
  const phone = await enter(link, { viewport: PHONE });
  const start = await shipOn(page, 1);
  await page.keyboard.press("Enter");
  await page.keyboard.type("<b>was</b> dd", { delay: 40 });
  await page.keyboard.press("Enter");
  expect(await textOf(phone, "#chat-log li")).toMatch(/^.+ <b>was<\/b> dd$/);
  expect(await phone.$("#chat-log b")).toBeNull();
  expect(await shipOn(page, 1)).toMatchObject({ x: start.x, y: start.y });

  await phone.tap("#chat-line");
  await phone.keyboard.type("gg\n");
  expect(await textOf(page, "#chat-log li + li")).toMatch(/ gg$/);
  await page.keyboard.down("d");
  await until(async () => (await shipOn(page, 1)).x > start.x + 20);
});

test("on a phone, two thumbs move and fire, and a button dashes", async () => {
  const viewport = { width: 360, height: 560, isMobile: true, hasTouch: true };
  const page = await enter(await quietRoom("phone"), { viewport });
  const start = await shipOn(page, 1);
  const left = await page.touchscreen.touchStart(80, 300);
  const right = await page.touchscreen.touchStart(280, 300);
  await left.move(140, 300);
  await right.move(280, 360);
  const ship = await until(async () => {
    const now = await shipOn(page, 1);
    return now.x > start.x + 20 && now.shotsFired && now;
  });
  expect(ship.aim).toBeCloseTo(Math.PI / 2);
  await left.end();
  await right.end();
  await page.tap("#dash");
  await until(async () => (await shipOn(page, 1)).stance.readyAt.dashing);
});

test("shots are heard until the sound is turned off, which is remembered", async () => {
  const page = await enter(await quietRoom("sound"));
  await page.evaluate(() => {
    const { start } = OscillatorNode.prototype;
    window.tones = 0;
    OscillatorNode.prototype.start = function (when) {
      tones++;
      start.call(this, when);
    };
  });
  await page.mouse.move(200, 300);
  await page.mouse.down();
  await waitFor(page, () => tones > 1);
  await page.$eval("#sound", (button) => button.click());
  const [heard, { shotsFired }] = [await page.evaluate(() => tones), await shipOn(page, 1)];
  await until(async () => (await shipOn(page, 1)).shotsFired > shotsFired + 2);
  expect(await page.evaluate(() => tones)).toBe(heard);
  await page.reload({ timeout: 0 });
  await shown(page, '#sound[aria-pressed="false"]');
});

test("no two shots share an id while players come and go, and a bot gives way each time", async () => {
  const page = await enter(await quietRoom("shots", { bots: SEVEN_BOTS }));
  await page.evaluate(`window.watch = (${watchShotIds})(room)`);
  const sees = (condition) => page.waitForFunction(condition, { polling: 10, timeout: 0 });
  while (await page.evaluate(() => watch.chances < 2)) {
    await sees(() => room.confirmed.state.ships.get(-7)?.reloadedAt);
    (await joinRoom(game, { url: server.url, roomId: "shots", WebSocket })).leave();
  }
  expect(await page.evaluate(() => watch.shared)).toEqual([]);
});

test("the overlay's slider raises the round trip, under a strict CSP", async () => {
  const page = await enter(await quietRoom("overlay"));
  await page.click("#ghost");
  await page.click("#network");
  const panel = await shown(page, ".rollroom-overlay");
  expect(await panel.evaluate((it) => getComputedStyle(it).width)).toBe("220px");
  expect(await overlap(page, "#panel", "#field")).toBe(false);
  await page.focus("[name=latencyMs]");
  await page.keyboard.press("End");
  await waitFor(page, () => room.stats.rttMs >= 1000);
  await until(async () => /Round trip\d{4} ms/.test(await textOf(page, ".rollroom-overlay")));
  await page.click("#network");
  expect(await page.$(".rollroom-overlay")).toBeNull();
  await page.click("#network");
  expect(await page.$eval("[name=latencyMs]", (slider) => slider.value)).toBe("0");
});

test("the commentator's words show as a caption, and a name in them stays text", async () => {
  const page = await enter(await quietRoom("captions"));
  await page.evaluate(() => room.send("rename", "<b>Ann</b>"));
  await until(async () => (await shipOn(page, 1)).name === "<b>Ann</b>");
  await startCommentator(page.url(), HINT_SECRET);
  await waitFor(page, () => document.querySelector("#caption").textContent);
  expect(await page.$eval("#caption", (it) => it.textContent)).toContain("<b>Ann</b>");
  expect(await page.$("#caption b")).toBeNull();
});
