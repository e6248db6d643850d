// The playground in Chromium, in front of a page that knows nothing of it.
import { writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { build } from "esbuild";
import { Hono } from "hono";
import { serve } from "rollroom/node";
import { verifyReplay } from "rollroom/testing";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { launch } from "../support/browsers.ts";
import { rollroom } from "../support/cli.ts";
import { savedReplay } from "../support/playground.ts";
import { scratchFolder, startProcess, until } from "../support/processes.ts";
import { gameFor } from "./pages/playground-game.ts";

let browser;
let script;
beforeAll(async () => {
  const entryPoints = ["test/browser/pages/playground.ts"];
  const options = { bundle: true, minify: true, write: false, format: "esm" };
  script = (await build({ entryPoints, ...options })).outputFiles[0].text;
  browser = await launch("chromium");
});
afterAll(() => browser.close());

async function open(hidden) {
  const forbidsFrames = { "X-Frame-Options": "DENY" };
  const html = `<!doctype html><body><script type="module" src="/page.js"></script>`;
  const pages = new Hono()
    .get("/", (c) => c.html(html, 200, forbidsFrames))
    .get("/page.js", (c) => c.body(script, 200, { "Content-Type": "text/javascript" }));
  const authorizeAdmin = ({ action, token }) => action !== "admin" || token === "secret";
  const mount = (routes) => pages.route("/", routes);
  const server = await serve(gameFor(hidden), {
    dataDir: false,
    port: 0,
    log() {},
    authorizeAdmin,
    mount,
  });
  const typed = ` ${server.url.replace("http://", "")}/${hidden ? "#hidden" : ""}`;
  const command = [process.execPath, "dist/cli/main.js", "playground", typed, "--token", "secret"];
  const playground = await startProcess(command);
  const folder = scratchFolder();
  const downloadBehavior = { policy: "allow", downloadPath: folder.path };
  const context = await browser.createBrowserContext({ downloadBehavior });
  onTestFinished(async () => {
    await context.close();
    await Promise.all([playground.kill(), server.close()]);
    folder.remove();
  });
  const page = await context.newPage();
  page.setDefaultTimeout(0);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", () => faults.push("a name ran as a script"));
  await page.setViewport({ width: 1400, height: 900 });
  await page.goto(playground.url);

  const text = (selector) =>
    // biome-ignore lint/performance/useDomNodeTextContent: cells must be told apart
    page.$$eval(selector, (all) => all.map((it) => it.innerText).join("\n"));
  const pane = (n) => `.pane:nth-child(${n})`;
  const inPane = async (n, read) =>
    (await (await page.$(`${pane(n)} iframe`)).contentFrame()).evaluate(read);
  const status = async () => (await fetch(`${server.url}/rooms/${await text("#room")}`)).json();
  return {
    page,
    text,
    pane,
    inPane,
    status,
    faults,
    folder,
    url: playground.url,
    shows: (selector, pattern) => until(async () => pattern.test(await text(selector)), pattern),
    press: (label, within = "body") => page.locator(`${within} button::-p-text(${label})`).click(),
    connected: (count) =>
      until(async () => (await page.$$("[data-status=connected]")).length === count),
    async stepBack() {
      await page.locator("button::-p-text(‹)").click();
      await page.waitForSelector(".past");
      return Number(await text("output"));
    },
    savedReplay: async () => verifyReplay(gameFor(hidden), await savedReplay(page, folder.path)),
    async removeAll() {
      for (let left = (await page.$$(".pane")).length; left--; ) {
        await page.locator("button::-p-text(Remove)").click();
        await until(async () => (await page.$$(".pane")).length === left);
      }
    },
  };
}

test("players share a room, each on its own link, and the match can be gone back through", async () => {
  const { page, text, pane, inPane, shows, press, connected, status, ...rest } = await open(false);
  await connected(2);
  expect((await status()).players).toHaveLength(2);
  const ids = [await inPane(1, () => room.playerId), await inPane(2, () => room.playerId)];
  expect(await inPane(1, () => "then" in {})).toBe(false);

  // Keys go to the pane that was clicked, and its state is shown as text.
  await page.click(`${pane(2)} iframe`);
  await shows("aside h2", new RegExp(`Player ${ids[1]}`));
  await page.keyboard.press("d");
  await shows(`${pane(1)} .timeline`, /\b1 effect\b/);
  const steps = await inPane(1, () => [...room.view().players].map(([id, it]) => [id, it.steps]));
  expect(Object.fromEntries(steps)).toEqual({ [ids[0]]: 0, [ids[1]]: 1 });
  await shows(`${pane(1)} .timeline`, /[1-9]\d* rollback/);
  await press("players", "aside");
  await press("1", "aside");
  await shows("aside", /name\s+"<img src=x/);
  await shows("aside [data-differs=true]", /frame/);

  // Links.
  const trace = join(rest.folder.path, "link.csv");
  await page.select(`${pane(1)} select`, "trace");
  const chooser = await page.waitForSelector("input[type=file]");
  writeFileSync(trace, "no numbers");
  await chooser.uploadFile(trace);
  await shows(".notice", /link.csv is not a trace/);
  writeFileSync(`${trace}.txt`, "\ufefftime,rtt\r\n0,400\r\n1000,400\r\n");
  await chooser.uploadFile(`${trace}.txt`);
  await until(() => inPane(1, () => room.stats.rttMs >= 400));
  await page.select(`${pane(1)} select`, "cable");
  await press("Cut", pane(2));
  await shows(`${pane(2)} .status`, /reconnecting/);
  await connected(2);

  // A desync.
  await inPane(1, () => {
    room.confirmed.state.players.get(1).steps = 77;
  });
  await shows(".desync-card", /desynced on frame \d+\s+state.players.get\(1\).steps is 77/);

  // The past, which every pane draws.
  const frame = await rest.stepBack();
  await press("‹");
  for (const n of [1, 2]) {
    await until(
      async () => (await inPane(n, () => document.body.textContent)) === `frame ${frame - 1}`,
    );
  }
  await press("Live");
  await until(async () => (await inPane(2, () => room.view().frame)) > frame);
  const verified = await rest.savedReplay();
  expect([verified.ok, verified.lastFrame >= frame]).toEqual([true, true]);

  // Coming and going.
  await press("Add spectator");
  await connected(3);
  expect(await inPane(3, () => [room.playerId, room.view().players.size])).toEqual([0, 2]);
  expect(await status()).toMatchObject({ spectators: 1 });
  for (const n of [1, 2]) {
    await inPane(n, () => Object.assign(window, { room: undefined }) && 0);
    await press("Reload", pane(n));
    await until(() => inPane(n, () => !!window.room).catch(() => false));
    expect(await inPane(n, () => room.playerId)).toBe(ids[n - 1]);
  }
  const { firstFrame } = verified;
  expect(await rest.savedReplay()).toMatchObject({ ok: true, firstFrame, skippedFrames: 0 });
  await press("Remove", pane(1));
  await until(async () => (await status()).players.length === 1);
  const first = await text("#room");
  await press("Fresh room");
  await until(async () => (await text("#room")) !== first);
  await until(async () => {
    const { players, spectators } = await status();
    return players?.length === 1 && spectators === 1;
  });
  await connected(2);
  expect(await inPane(1, () => room.confirmed.state.players.get(room.playerId).steps)).toBe(0);
  expect(await inPane(1, () => room.id)).toBe(await text("#room"));

  // The replay is there after the game has thrown, and after the last pane has gone.
  await page.click(`${pane(1)} iframe`);
  await page.keyboard.press("x");
  await shows(`${pane(1)} .error`, /game_error/);
  const lastFrame = await inPane(1, () => room.confirmed.frame);
  const whole = { ok: true, lastFrame, skippedFrames: 0, truncated: false };
  expect(await rest.savedReplay()).toMatchObject(whole);
  await rest.removeAll();
  expect(await rest.savedReplay()).toMatchObject(whole);
  expect(rest.faults).toEqual([]);
});

test("in state mode it shows what each player is sent, and gets the replay from the server", async () => {
  const { page, text, pane, inPane, shows, press, connected, ...rest } = await open(true);
  await connected(2);
  await press("players", "aside");
  for (const n of [1, 2]) {
    const id = await inPane(n, () => room.playerId);
    await page.click(`${pane(n)} .title`);
    await shows("aside", new RegExp(`sent \\d+[^]*Map\\(1\\)\\s+${id}\\s`));
  }
  const frame = await rest.stepBack();
  await until(async () => (await inPane(2, () => document.body.textContent)) === `frame ${frame}`);
  expect((await rest.savedReplay()).ok).toBe(true);
  await rest.removeAll();
  expect((await rest.savedReplay()).ok).toBe(true);
  expect(rest.faults).toEqual([]);

  expect(new URL(rest.url).hostname).toBe("127.0.0.1");
  const foreign = await new Promise((done) =>
    request(`${rest.url}/setup.json`, { headers: { Host: "game.example:80" } }, done).end(),
  );
  expect(foreign.statusCode).toBe(403);
});

test.each([
  [[], /Name your game's page/],
  [["ftp://localhost"], /not the address of a page/],
  [["localhost:1", "--players", "9"], /--players/],
])("rollroom playground %j is refused in words", async (args, pattern) => {
  expect(await rollroom(["playground", ...args])).toEqual({
    code: 2,
    output: expect.stringMatching(pattern),
  });
});
