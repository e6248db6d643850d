// The ways into a match, and on to the next.
import { joinRoom } from "rollroom/client";
import { createRoom } from "rollroom/lobby";
import { expect, test } from "vitest";
import { WebSocket } from "ws";
import game from "../../../examples/arena/game.ts";
import { launch } from "../../support/browsers.ts";
import { hardToTap, overlap } from "../../support/layout.ts";
import { until } from "../../support/processes.ts";
import {
  cleanups,
  connected,
  enter,
  follow,
  open,
  ownServer,
  PHONE,
  roomIdOn,
  server,
  shipOn,
  shown,
  shows,
  textOf,
  waitFor,
} from "./support.ts";

test("two tabs meet by Play now and by the list, and a third, in Firefox, joins mid-match and agrees on every frame", async () => {
  const [first, second] = [await open(server.url), await open(server.url)];
  for (const page of [first, second]) await follow(page, "#play");
  expect(await roomIdOn(second)).toBe(await roomIdOn(first));

  await second.reload({ timeout: 0 });
  await connected(second);
  expect(await second.evaluate(() => [room.id, room.playerId])).toEqual([await roomIdOn(first), 2]);
  await follow(second, "#home", false);
  await until(async () => /1\/8 · round \d of 3/.test(await textOf(second, "#matches")));
  await follow(second, "#matches a:last-child");
  expect(await second.evaluate(() => room.playerId)).toBeNull();
  await follow(second, "#join");
  expect(await second.evaluate(() => [room.id, room.playerId])).toEqual([await roomIdOn(first), 3]);

  for (const page of [first, second]) {
    await page.mouse.move(200, 300);
    await page.mouse.down();
  }
  await until(
    async () => (await shipOn(first, 3))?.shotsFired && (await shipOn(second, 1)).shotsFired,
  );

  const firefox = await launch("firefox");
  cleanups.push(() => firefox.close());
  const third = await enter(first.url(), { browser: firefox });
  const pages = [first, second, third];
  for (const page of pages) {
    await page.evaluate(() => {
      window.hashes = {};
      room.on("confirmed", ({ frame, hash }) => Object.assign(hashes, { [frame]: hash }));
    });
    await page.keyboard.down("s");
    await page.keyboard.press(" ");
  }
  const seen = await until(async () => {
    const all = await Promise.all(pages.map((page) => page.evaluate(() => hashes)));
    const frames = Object.keys(all[2]).filter((frame) => all.every((hashes) => hashes[frame]));
    return frames.length >= 180 && all.map((hashes) => frames.map((frame) => hashes[frame]));
  });
  expect(seen).toEqual([seen[0], seen[0], seen[0]]);
  for (const page of pages) expect(await page.evaluate(() => room.stats.desyncs)).toBe(0);
  expect(await textOf(third, "#scores")).toMatch(/Pilot 1/);
});

test("friends on a phone and a laptop meet by a code, wait until both are ready, and can pause", async () => {
  const host = await open(server.url, { viewport: PHONE });
  expect(await hardToTap(host)).toEqual([]);
  await host.type("#pilot", "W".repeat(14));
  await follow(host, "#friends");
  const code = await textOf(host, "#room-code");
  const parts = ["nav > *", "#scores li", "#gathering"].join();
  const boxes = await host.$$eval(parts, (all) =>
    all.map((it) => ({ id: it.id, ...it.getBoundingClientRect().toJSON() })),
  );
  expect(boxes.filter(({ left, right }) => left < 0 || right > PHONE.width)).toEqual([]);
  expect(boxes.find(({ id }) => id === "name").width).toBeGreaterThan(120);
  expect(await hardToTap(host)).toEqual([]);
  await host.tap("#network");
  const panel = await (await shown(host, "#panel")).boundingBox();
  expect([panel.x >= 0, panel.x + panel.width <= PHONE.width]).toEqual([true, true]);
  // The move stick rests in the lowest 142 pixels.
  expect(panel.y + panel.height).toBeLessThan(PHONE.height - 142);
  expect(await overlap(host, "#panel", "#field")).toBe(false);
  await host.tap("#network");

  const friend = await open(server.url);
  await friend.type("#code", "222222");
  await follow(friend, "form button", false);
  await until(async () => (await textOf(friend, "#complaint")) === "No room has that code.");
  await friend.click("#code", { count: 3 });
  await friend.keyboard.type(` ${code.slice(0, 3)} ${code.slice(3)}`.toLowerCase());
  await follow(friend, "form button");
  await host.tap("#ready");
  await until(async () => (await textOf(friend, "#ready-count")) === "1 of 2 ready");
  await friend.click("#name", { count: 3 });
  await friend.keyboard.type("Zoë\n");
  await until(async () => (await shipOn(host, 2)).name === "Zoë");
  await until(async () => (await textOf(host, "#scores")).includes("Zoë"));
  const rows = await host.$$eval("#scores li", (all) => all.map((it) => it.checkVisibility()));
  expect(rows).toEqual([true, true, true, true, true]);
  await friend.click("#ready");
  await waitFor(host, () => room.confirmed.state.round.state === "playing");
  await host.waitForSelector("#gathering", { hidden: true, timeout: 0 });
  // As a tap that was still on its way at the start.
  await host.$eval("#ready", (button) => button.click());
  expect(await textOf(host, "#caption")).toBe("The match has started.");

  await host.tap("#pause");
  expect(await textOf(friend, "#pauser")).toBe("W".repeat(14));
  const card = await (await shown(host, "#paused")).boundingBox();
  expect([card.x >= 0, card.x + card.width <= PHONE.width]).toEqual([true, true]);
  expect(await hardToTap(host)).toEqual([]);
  await friend.click("#resume");
  await host.waitForSelector("#paused", { hidden: true, timeout: 0 });
});

test("two tabs keep their names and seats through Back, a reload, a cut and Play again, and wait for each other", async () => {
  const payload = { bots: [], rounds: 1, roundSeconds: 1, readyUp: true };
  const { url } = await ownServer({ queues: { casual: { payload } } });
  async function playAs(page, name) {
    await page.click("#pilot", { count: 3 });
    await page.keyboard.sendCharacter(name);
    await follow(page, "#play");
  }
  const pilotsOn = (page) =>
    page.evaluate(() => [...room.confirmed.state.ships.values()].map((it) => [it.id, it.name]));
  const both = [
    [1, "Ann"],
    [2, "Bo"],
  ];
  const ann = await open(url);
  await playAs(ann, "Ann");
  let bo = await open(url, { beside: ann });
  await playAs(bo, "Typo");
  const firstId = await roomIdOn(ann);
  async function annWaitsFor(name) {
    await shows(ann, "#absent-names", name);
    await shows(ann, "#ready-count", "1 of 2 ready");
    await waitFor(ann, () => room.confirmed.state.ships.get(1).ready);
    expect(await ann.evaluate(() => room.confirmed.state.round.state)).toBe("gathering");
  }

  await ann.click("#ready");
  await bo.goBack({ timeout: 0 });
  await annWaitsFor("Typo");
  // A door that comes back from the browser's cache loads itself again.
  await waitFor(bo, () => performance.getEntriesByType("navigation")[0].type !== "navigate");
  await shown(bo, "#pilot");
  await playAs(bo, "Bo");
  await until(async () => (await shipOn(ann, 2)).name === "Bo");
  await bo.close();
  await annWaitsFor("Bo");
  bo = await open(url, { beside: ann });
  await follow(bo, "#play");
  expect([await bo.evaluate(() => room.playerId), await pilotsOn(bo)]).toEqual([2, both]);

  await bo.click("#ready");
  for (const page of [ann, bo]) expect(await textOf(page, "#notice h2")).toBe("A draw");
  // The first try is refused, and the next meets a cut.
  await ann.evaluate(() => {
    const { fetch } = window;
    const busy = { error: { code: "rate_limited", message: "Too many rooms." } };
    const faults = [
      async () => Response.json(busy, { status: 429 }),
      () => Promise.reject(new TypeError("Failed to fetch")),
    ];
    window.fetch = (...args) => (faults.shift() ?? fetch)(...args);
  });
  await ann.click("#notice button");
  await until(async () => (await textOf(ann, "#notice p")).includes("Too many rooms."));
  expect(await textOf(ann, "#notice h2")).toBe("A draw");
  await ann.click("#notice button");
  await (await shown(ann, "#ready")).click();
  await annWaitsFor("Bo");

  // A player who comes back after the end sees the result, and can go on from there.
  await bo.reload({ timeout: 0 });
  expect(await textOf(bo, "#notice h2")).toBe("A draw");
  await bo.click("#notice button");
  await connected(bo);
  const id = await roomIdOn(ann);
  await bo.reload({ timeout: 0 });
  await connected(bo);
  expect(await bo.evaluate(() => [room.id, room.playerId])).toEqual([id, 2]);
  expect([id === firstId, await pilotsOn(bo)]).toEqual([false, both]);

  await bo.close();
  await (await shown(ann, "#start")).click();
  await waitFor(ann, () => room.confirmed.state.round.state !== "gathering");
});

test("a link that lost its last character leads nowhere, and an invitation will do as a code", async () => {
  const own = await ownServer({ queues: { casual: {} } });
  const page = await enter(`${own.url}/?queue=casual`);
  const [id, address] = [await roomIdOn(page), await page.evaluate(() => location.href)];
  const invitation = await page.$eval("#join", (link) => link.href);
  expect(address).toBe(invitation);
  await page.goto(invitation.slice(0, -1), { timeout: 0 });
  expect(await textOf(page, "#notice h2")).toBe("There is no such match");

  const { id: code } = await createRoom({ url: own.url });
  for (const [roomId, pasted] of [
    [id, invitation],
    [code, `Share this link: ${own.url}/?code=${code.toUpperCase()}.`],
  ]) {
    await page.goto(own.url, { timeout: 0 });
    await page.focus("#code");
    await page.keyboard.sendCharacter(pasted);
    await follow(page, "form button");
    expect(await roomIdOn(page)).toBe(roomId);
  }
});

test("a full room offers to watch, and the link to share is for playing", async () => {
  const { id } = await createRoom({ url: server.url, payload: { bots: [] } });
  const link = `${server.url}/?code=${id.toUpperCase()}`;
  for (let seat = 0; seat < 8; seat++) {
    const room = await joinRoom(game, { url: server.url, roomId: id, WebSocket });
    cleanups.push(() => room.leave());
  }
  const page = await open(`${server.url}/?code=${id.slice(0, 3)}-${id.slice(3)}`);
  expect(await textOf(page, "#notice h2")).toBe("This room is full");
  await follow(page, "#notice a");
  expect(await page.evaluate(() => [room.playerId, room.view().ships.size])).toEqual([null, 8]);

  const permissions = ["clipboard-read", "clipboard-sanitized-write"];
  await page.browserContext().overridePermissions(server.url, permissions);
  await page.click("#copy");
  await until(() => page.$eval("#caption", (line) => line.textContent.includes("Link copied")));
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(link);
});
