// Several people at one screen: the arena with the network off, and two seats of one page online.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { Hono } from "hono";
import { serve } from "rollroom/node";
import { verifyReplay } from "rollroom/testing";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import game from "../../examples/arena/game.ts";
import { launch, newPage } from "../support/browsers.ts";
import { hardToTap } from "../support/layout.ts";
import { scratchFolder, until } from "../support/processes.ts";

const PHONE = { width: 320, height: 560, isMobile: true, hasTouch: true };

let browser;
beforeAll(async () => {
  browser = await launch("chromium");
});
afterAll(() => browser.close());

async function open(options) {
  const server = await serve(game, { dataDir: false, port: 0, log() {}, ...options });
  const folder = scratchFolder();
  const downloadBehavior = { policy: "allow", downloadPath: folder.path };
  const context = await browser.createBrowserContext({ downloadBehavior });
  const page = await newPage(context);
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  onTestFinished(async () => {
    await context.close();
    await server.close();
    folder.remove();
    expect(errors).toEqual([]);
  });
  page.setDefaultTimeout(0);
  await page.setViewport({ width: 640, height: 480 });
  await page.evaluateOnNewDocument(() => {
    const pad = (index) => ({
      index,
      id: "pad",
      mapping: "standard",
      axes: [0, 0, 0, 0],
      buttons: [],
    });
    window.pads = [pad(0), pad(1)];
    navigator.getGamepads = () => pads;
  });
  await page.goto(server.url);
  const follow = async (selector) => {
    await Promise.all([page.waitForNavigation(), page.click(selector)]);
  };
  /** What the room holds of each player's input, as the first player's client has it. */
  const steering = (expected) =>
    page.waitForFunction(
      (expected) => {
        const ships = [room, guest].map(({ playerId }) => room.confirmed.state.ships.get(playerId));
        return ships.every((ship, i) => ship?.[expected[i][0]] * expected[i][1] > 1);
      },
      { polling: 20 },
      expected,
    );
  return { server, page, folder, follow, steering };
}

test("after one visit, Practice, its replay and the couch game work with the server gone, also by touch", async () => {
  const { server, page, folder, follow, steering } = await open({
    publicDir: "examples/arena/public",
    // As Cloudflare serves a page.
    mount: (routes) =>
      new Hono()
        .get("/replay.html", (c) => c.redirect(c.req.url.replace(".html", ""), 307))
        .get("/replay", (c) => c.html(readFileSync("examples/arena/public/replay.html", "utf8")))
        .route("/", routes),
  });
  await page.evaluate(() => navigator.serviceWorker.ready.then(() => {}));
  await server.close();

  await follow("#practice");
  await page.waitForFunction(() => window.room?.confirmed.state.shots.length);
  await page.click("#pause");
  const now = () => page.evaluate(() => [room.confirmed.frame, room.view().ships.size]);
  const paused = await now();
  await page.click("#save");
  const name = await until(() => readdirSync(folder.path).find((it) => it === "practice.replay"));
  const verified = await verifyReplay(game, readFileSync(join(folder.path, name)));
  expect(verified).toMatchObject({ ok: true, firstFrame: 0, lastFrame: paused[0] });
  expect(await now()).toEqual([paused[0], 5]);

  const opened = new Promise((resolve) => page.once("popup", resolve));
  await page.$eval("#caption a", (link) => link.click());
  const viewer = await opened;
  await viewer.setViewport(PHONE);
  await viewer.waitForFunction(() => window.player?.frame > 2, { timeout: 0 });
  expect(await viewer.evaluate(() => player.lastFrame)).toBe(paused[0]);
  expect(await hardToTap(viewer)).toEqual([]);
  await viewer.tap("#back");
  const shownFrame = () => viewer.$eval("#position", (bar) => bar.valueAsNumber);
  await until(() => viewer.evaluate(() => player.paused));
  await viewer.$eval("#position", (bar) => Object.assign(bar, { value: 5 }).oninput());
  for (const button of ["#forward", "#forward", "#back"]) await viewer.tap(button);
  await viewer.waitForFunction(() => player.frame === 6, { timeout: 0 });
  await until(async () => (await shownFrame()) === 6);
  await Promise.all([viewer.waitForNavigation({ timeout: 0 }), viewer.tap("#home")]);
  await viewer.waitForSelector("#practice", { visible: true, timeout: 0 });
  await viewer.close();

  await page.setViewport(PHONE);
  await page.goto(server.url);
  await follow("#couch");
  await page.waitForFunction(() => window.guest);
  const keys = ["d", "ArrowLeft"];
  for (const key of keys) await page.keyboard.down(key);
  await steering([
    ["vx", 1],
    ["vx", -1],
  ]);
  for (const key of keys) await page.keyboard.up(key);
  await page.evaluate(() => {
    [pads[0].axes[1], pads[1].axes[1]] = [1, -1];
  });
  await steering([
    ["vy", 1],
    ["vy", -1],
  ]);

  await page.evaluate(() => {
    [pads[0].axes[1], pads[1].axes[1]] = [0, 0];
  });
  const thumbs = [];
  for (const x of [60, 260]) thumbs.push(await page.touchscreen.touchStart(x, 300));
  await thumbs[0].move(60, 240);
  await thumbs[1].move(260, 360);
  const ships = () =>
    page.evaluate(() => [room, guest].map((it) => room.confirmed.state.ships.get(it.playerId)));
  // A ship aims where it is steered, and no bot's shot can change that.
  await until(async () =>
    (await ships()).every(
      ({ aim, shotsFired }, i) => shotsFired && Math.sin(aim) * [-1, 1][i] > 0.9,
    ),
  );
  for (const thumb of thumbs) await thumb.end();
  // A ship that a bot has wrecked cannot dash.
  await until(async () => {
    for (const button of ["#left-dash", "#dash"]) await page.tap(button);
    return (await ships()).every(({ stance }) => stance.readyAt.dashing);
  });
});

test("online, one page holds two seats, steers each, and has both back after a reload", async () => {
  const contents = `
    import { joinRoom } from "rollroom/client";
    import game from "./examples/arena/game.ts";
    import { bindCouchControls } from "./examples/arena/page/controls.ts";
    const options = { url: location.origin, roomId: "sofa", resume: true };
    const room = await joinRoom(game, { ...options, data: { name: "Ada" } });
    const guest = await joinRoom(game, { ...options, data: { name: "Zoë" } });
    bindCouchControls(room, guest);
    Object.assign(window, { room, guest });`;
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: "." },
    bundle: true,
    format: "esm",
    write: false,
  });
  const touch = ["move-stick", "aim-stick", "left-dash", "dash"].map((id) => `<p id="${id}"></p>`);
  const pages = new Hono()
    .get("/", (c) =>
      c.html(`<!doctype html>${touch.join("")}<script type="module" src="/page.js"></script>`),
    )
    .get("/page.js", (c) =>
      c.body(outputFiles[0].text, 200, { "Content-Type": "text/javascript" }),
    );
  const { page, steering } = await open({ mount: (routes) => pages.route("/", routes) });
  for (const _ of ["first", "again"]) {
    await page.waitForFunction(() => window.guest);
    expect(await page.evaluate(() => [room.playerId, guest.playerId])).toEqual([1, 2]);
    await page.reload();
  }
  await page.waitForFunction(() => window.guest);
  for (const key of ["s", "ArrowUp"]) await page.keyboard.down(key);
  await steering([
    ["vy", 1],
    ["vy", -1],
  ]);
});
