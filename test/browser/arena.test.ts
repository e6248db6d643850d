import { joinRoom } from "rollroom/client";
import { createRoom } from "rollroom/lobby";
import { serve } from "rollroom/node";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { WebSocket } from "ws";
import game from "../../examples/arena/game.ts";
import { launch, newPage } from "../support/browsers.ts";
import { startCommentator } from "../support/commentator.ts";
import { freePort, until } from "../support/processes.ts";
import { startWorkerd } from "../support/workerd.ts";

const PUBLIC = "examples/arena/public";
/** Small, since there is no GPU to draw with. */
const WINDOW = { width: 480, height: 400 };
const PHONE = { width: 320, height: 560, isMobile: true, hasTouch: true };
const HINT_SECRET = "open sesame";

let server;
let chromium;
const cleanups = [];
const errors = [];

beforeAll(async () => {
  server = await startWorkerd("examples/arena/worker.ts", {
    assets: PUBLIC,
    bindings: { HINT_SECRET },
  });
  chromium = await launch("chromium");
});
afterAll(() => Promise.all([chromium?.close(), server?.close()]));
afterEach(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
  expect(errors.splice(0)).toEqual([]);
});

const waitFor = (page, condition, ...args) =>
  page.waitForFunction(condition, { polling: 30, timeout: 0 }, ...args);
const connected = (page) => waitFor(page, () => window.room?.status === "connected");
const shown = (page, selector) => page.waitForSelector(selector, { visible: true, timeout: 0 });
const textOf = async (page, selector) =>
  (await shown(page, selector)).evaluate((e) => e.textContent);

/** Each in a window of its own, as a tab in the background draws nothing. */
async function open(url, { browser = chromium, viewport = WINDOW } = {}) {
  const context = await browser.createBrowserContext();
  cleanups.push(() => context.close());
  const page = await newPage(context);
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (line) => /Security.Policy/.test(line.text()) && errors.push(line.text()));
  await page.setViewport(viewport);
  await page.goto(url, { timeout: 0 });
  return page;
}

async function enter(url, options) {
  const page = await open(url, options);
  await connected(page);
  return page;
}

/** With no bots, a ship does only what its player does. */
async function quietRoom(id, rules = {}) {
  const body = JSON.stringify({ id, payload: { bots: [], ...rules } });
  const headers = { "content-type": "application/json" };
  expect((await fetch(`${server.url}/rooms`, { method: "POST", headers, body })).ok).toBe(true);
  return `${server.url}/?room=${id}`;
}

/** Presses what leads to another page: into a match, unless `joins` is false. */
async function follow(page, selector, joins = true) {
  await shown(page, selector);
  await Promise.all([page.waitForNavigation({ timeout: 0 }), page.click(selector)]);
  if (joins) await connected(page);
}

const roomIdOn = (page) => page.evaluate(() => room.id);
const shipOn = (page, id) => page.evaluate((id) => room.confirmed.state.ships.get(id), id);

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
  await host.type("#pilot", "W".repeat(14));
  await follow(host, "#friends");
  const code = await textOf(host, "#room-code");
  await host.tap("#network");
  const parts = ["nav > *", "#scores li", "#gathering", "#panel"].join();
  const boxes = await host.$$eval(parts, (all) =>
    all.map((it) => ({ id: it.id, ...it.getBoundingClientRect().toJSON() })),
  );
  expect(boxes.filter(({ left, right }) => left < 0 || right > PHONE.width)).toEqual([]);
  expect(boxes.find(({ id }) => id === "name").width).toBeGreaterThan(120);
  // The move stick rests in the lowest 142 pixels.
  expect(boxes.find(({ id }) => id === "panel").bottom).toBeLessThan(PHONE.height - 142);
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
  await friend.click("#resume");
  await host.waitForSelector("#paused", { hidden: true, timeout: 0 });
});

test("Play again brings both into one new match, which a reload returns to", async () => {
  const link = await quietRoom("again", { rounds: 1, roundSeconds: 1, readyUp: true });
  const pages = [await enter(link), await enter(link)];
  for (const page of pages) await page.click("#ready");
  for (const page of pages) {
    expect(await textOf(page, "#notice h2")).toBe("A draw");
    // A player who comes back after the end sees the result, and can go on from there.
    if (page === pages[1]) await page.reload({ timeout: 0 });
    expect(await textOf(page, "#notice h2")).toBe("A draw");
    await page.click("#notice button");
    await connected(page);
  }
  const id = await roomIdOn(pages[0]);
  await pages[1].reload({ timeout: 0 });
  await connected(pages[1]);
  expect(await pages[1].evaluate(() => [room.id, room.playerId])).toEqual([id, 2]);
  expect(id).not.toBe("again");
});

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

test("the overlay's slider raises the round trip, under a strict CSP", async () => {
  const page = await enter(await quietRoom("overlay"));
  await page.click("#ghost");
  await page.click("#network");
  const panel = await shown(page, ".rollroom-overlay");
  expect(await panel.evaluate((it) => getComputedStyle(it).width)).toBe("220px");
  await page.focus("[name=latencyMs]");
  await page.keyboard.press("End");
  await waitFor(page, () => room.stats.rttMs >= 1000);
  await until(async () => /Round trip\d{4} ms/.test(await textOf(page, ".rollroom-overlay")));
  await page.click("#network");
  expect(await page.$(".rollroom-overlay")).toBeNull();
  await page.click("#network");
  expect(await page.$eval("[name=latencyMs]", (slider) => slider.value)).toBe("0");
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

test("a rename during an outage takes effect after it, and a spectator is told why there is nothing to see", async () => {
  const own = await serve(game, {
    dataDir: false,
    port: 0,
    publicDir: PUBLIC,
    maxSpectators: 0,
    log() {},
  });
  cleanups.push(() => own.close());
  const page = await open(`${own.url}/?room=nowhere&spectate`);
  expect(await textOf(page, "#notice h2")).toBe("There is no such match");
  await page.evaluateOnNewDocument(() => {
    window.WebSocket = class extends window.WebSocket {
      constructor(url) {
        super(window.isDown ? url.replace("/socket", "/nothing") : url);
        window.socket = this;
      }
    };
  });
  await page.goto(`${own.url}/?room=outage`, { timeout: 0 });
  await connected(page);
  await page.evaluate(() => Object.assign(window, { isDown: true }).socket.close());
  await shown(page, "#banner");
  await page.click("#name", { count: 3 });
  await page.keyboard.type("Lazarus\n");
  expect(await textOf(page, "#caption")).toMatch(/once you are back/);
  await page.evaluate(() => Object.assign(window, { isDown: false }) && null);
  await until(async () => (await shipOn(page, 1)).name === "Lazarus");

  await page.goto(`${own.url}/?room=outage&spectate`, { timeout: 0 });
  expect(await textOf(page, "#notice h2")).toBe("Too many are watching");
});

test("a banner shows while the server is down, and a new version reloads the page once", async () => {
  const options = { dataDir: false, port: await freePort(), publicDir: PUBLIC, log() {} };
  const old = await serve(game, options);
  cleanups.push(() => old.close());
  const page = await enter(`${old.url}/?room=old`);
  expect(await page.$eval("#banner", (banner) => banner.hidden)).toBe(true);
  await old.close();
  expect(await textOf(page, "#banner")).toBe("Reconnecting…");

  // The page that it serves is still the old one, as a stale cache's would be.
  const reloaded = page.waitForNavigation({ timeout: 0 });
  const updated = await serve({ ...game, version: game.version + 1 }, options);
  cleanups.push(() => updated.close());
  await reloaded;
  expect(await textOf(page, "#notice h2")).toBe("The game was updated");
  expect(await page.evaluate(() => performance.getEntriesByType("navigation")[0].type)).toBe(
    "reload",
  );
});

test("the replay page plays a room's past, seeks and steps, and opens saved files", async () => {
  const live = await enter(await quietRoom("past"));
  await live.keyboard.down("d");
  await waitFor(live, () => room.confirmed.frame > 90);
  const { frame, x, link } = await live.evaluate(() => {
    const { frame, state } = room.confirmed;
    return { frame, x: state.ships.get(1).x, link: document.getElementById("replay").href };
  });
  await live.close();
  const page = await open(link);
  await waitFor(page, () => window.player?.frame > 5);
  await page.keyboard.press(" ");
  await page.$eval(
    "#position",
    (slider, value) => Object.assign(slider, { value }).dispatchEvent(new Event("input")),
    frame - 1,
  );
  await page.keyboard.press(".");
  await waitFor(page, (frame) => player.frame === frame, frame);
  expect(await page.evaluate(() => [player.paused, player.view().ships.get(1).x])).toEqual([
    true,
    x,
  ]);

  // The keys do their own job, once, whichever control was used last.
  const controls = () =>
    page.evaluate(() => [
      player.paused,
      player.speed,
      document.getElementById("sound").ariaPressed,
    ]);
  await page.$eval("#victory", (banner) => banner.removeAttribute("hidden"));
  await page.focus("#speed");
  await page.keyboard.press("ArrowLeft");
  await waitFor(page, () => player.frame === player.firstFrame);
  expect(await page.$eval("#victory", (banner) => banner.hidden)).toBe(true);
  for (const id of ["#sound", "#pause", "#position", "#speed"]) {
    await page.focus(id);
    await page.keyboard.press(" ");
    expect(await controls(), id).toEqual([false, 1, "true"]);
    await page.keyboard.press(",");
    expect(await controls(), id).toEqual([true, 1, "true"]);
  }
  const bar = await page.$eval("#position", (it) => [it.offsetWidth, it.offsetHeight]);
  expect(bar).toEqual([WINDOW.width - 32, 44]);
  const buttons = await page.$$eval("#pause, #save", (all) =>
    all.map((it) => it.checkVisibility()),
  );
  expect(buttons).toEqual([true, true]);

  const picker = await page.$("#file");
  await picker.uploadFile("test/replay/golden/slab.replay");
  expect(await textOf(page, "#caption")).toMatch(/of the game "golden-slab"/);
  await page.keyboard.press(" ");
  expect(await controls()).toEqual([false, 1, "true"]);
  await picker.uploadFile("test/replay/golden/arena.replay");
  await waitFor(page, () => document.getElementById("scores").textContent.includes("Ace"));
  expect(await textOf(await open(`${server.url}/replay.html?room=never`), "#notice p")).toMatch(
    /no match "never"/,
  );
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
