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
import { scratchFolder, until } from "../support/processes.ts";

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

test("after one visit, Practice and the couch game work with the server gone", async () => {
  const { server, page, folder, follow, steering } = await open({
    publicDir: "examples/arena/public",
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

  await follow("#home");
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
  const pages = new Hono()
    .get("/", (c) => c.html(`<!doctype html><script type="module" src="/page.js"></script>`))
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
