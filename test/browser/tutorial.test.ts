// The tutorial, step by step under `npm run dev`, in a project that links to this checkout.
import { copyFileSync, mkdirSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { joinRoom } from "rollroom/client";
import { quickMatch } from "rollroom/lobby";
import { verifyReplay } from "rollroom/testing";
import { afterAll, beforeAll, expect, onTestFailed, onTestFinished, test } from "vitest";
import WebSocket from "ws";
import { starterFiles } from "../../src/cli/init/starter.ts";
import { writeFiles } from "../docs/blocks.ts";
import { followTutorial } from "../docs/tutorial.ts";
import { launch, newPage } from "../support/browsers.ts";
import { savedReplay } from "../support/playground.ts";
import { scratchFolder, until } from "../support/processes.ts";
import { edit, openTab, serving } from "../support/project.ts";

function spyOnSound() {
  const { start } = OscillatorNode.prototype;
  window.beeps = [];
  // As on iOS before 17.3.
  delete CanvasRenderingContext2D.prototype.reset;
  window.audioCalls = [];
  window.AudioContext = class extends AudioContext {
    constructor() {
      super();
      audioCalls.push(`made on ${window.event?.type}`);
    }
    resume() {
      audioCalls.push(`resumed on ${window.event?.type}`);
      return super.resume();
    }
  };
  OscillatorNode.prototype.start = function () {
    beeps.push(this.frequency.value);
    start.call(this);
  };
}

const folder = scratchFolder();
let files = starterFiles("my-game", "cloudflare", `file:${resolve()}`);
let dev;
let browser;
beforeAll(async () => {
  writeFiles(folder.path, files);
  mkdirSync(join(folder.path, "node_modules"));
  symlinkSync(resolve(), join(folder.path, "node_modules/rollroom"));
  dev = await serving(folder.path, "npm run dev -- --port $PORT");
  browser = await launch("chromium");
});
afterAll(async () => {
  await browser?.close();
  await dev?.stop();
  folder.remove();
});

let copies = 0;
/** The game as it is saved now. A module is loaded only once, so this loads a copy. */
async function savedGame() {
  const copy = join(folder.path, `game-${copies++}.ts`);
  copyFileSync(join(folder.path, "src/game.ts"), copy);
  return (await import(copy)).default;
}

/** Gives a function that stops it. */
function chaseCoin(room) {
  const stop = room.on("confirmed", () => {
    const { players, coin } = room.predicted.state;
    const { x, y } = players.get(room.playerId);
    const dash = Math.hypot(coin.x - x, coin.y - y) > 120;
    room.setInput({ x: (coin.x - x) / 20, y: (coin.y - y) / 20, dash });
  });
  return () => {
    stop();
    room.setInput({ x: 0, y: 0 });
  };
}

test("the tutorial's game dashes, beeps, names a winner, and matches people with bots", async () => {
  onTestFailed(() => console.log(dev.log()));
  const { page, notice, overlay, seated, reloadsAfter } = await openTab(browser, dev.url);
  onTestFinished(() => page.close());
  await page.evaluateOnNewDocument(spyOnSound);
  await seated();
  let early;
  let stopEarly;
  const earlyScore = () => early.confirmed.state.players.get(early.playerId).score;
  for (const [section, next] of followTutorial(files)) {
    if (section === "Add a winner") {
      await until(() => earlyScore() >= 6);
      stopEarly();
    }
    for (const path of ["src/game.ts", "src/worker.ts", "src/page.ts"]) {
      const text = next.get(path);
      if (text === files.get(path)) continue;
      await reloadsAfter(() => writeFiles(folder.path, [[path, text]]));
      expect(await overlay()).toBeUndefined();
    }
    files = next;
    // Someone who has been playing since the first step has more coins than a round takes, and wins it.
    if (section === "Add a dash") {
      early = await joinRoom(await savedGame(), { url: dev.url, roomId: "lobby", WebSocket });
      onTestFinished(() => early.leave());
      stopEarly = chaseCoin(early);
    }
    if (section === "Add a winner") {
      await until(() => earlyScore() < 5);
      early.leave();
    }
  }

  await page.keyboard.press("q");
  expect(await page.evaluate(() => audioCalls)).toEqual(["made on keydown", "resumed on keydown"]);

  const game = await savedGame();
  const rival = await quickMatch(game, { url: dev.url, queue: "casual", WebSocket });
  onTestFinished(() => rival.leave());
  const seat = `Player 1 in room "${rival.id}"`;
  expect(await seated()).toBe(seat);
  await until(async () => {
    await page.keyboard.press("Space");
    return rival.confirmed.state.players.get(1).dashedAt > 0;
  });
  await until(() => rival.confirmed.state.players.has(rival.playerId));
  // Two people, and the bot that is left.
  expect(rival.confirmed.state.players.size).toBe(3);

  chaseCoin(rival);
  await until(async () => (await notice()) === `Player ${rival.playerId} wins the round.`);
  await until(async () => (await notice()) === seat);
  expect(await page.evaluate(() => beeps)).toContain(220);
  expect(await overlay()).toBeUndefined();
}, 200_000);

test("the playground shows it as two players, who keep their seats and a true history through saves", async () => {
  onTestFailed(() => console.log(dev.log()));
  const address = `localhost:${new URL(dev.url).port}`;
  const playground = await serving(".", `node dist/cli/main.js playground ${address} --port $PORT`);
  onTestFinished(() => playground.stop());
  const downloads = scratchFolder();
  const downloadBehavior = { policy: "allow", downloadPath: downloads.path };
  const context = await browser.createBrowserContext({ downloadBehavior });
  onTestFinished(() => context.close().then(downloads.remove));
  const page = await newPage(context);
  page.setDefaultTimeout(0);
  await page.setViewport({ width: 1280, height: 800 });
  await page.goto(playground.url, { timeout: 0 });

  let count = 2;
  async function inAll(reader) {
    const panes = page.mainFrame().childFrames();
    const found = await Promise.all(panes.map((pane) => pane.evaluate(reader).catch(() => {})));
    return found.length === count && found.every(Boolean) && found;
  }
  const seats = () =>
    inAll(() => {
      const isClear = !document.querySelector("vite-error-overlay");
      return isClear && /^Player (\d+) in room (.*)/.exec(document.querySelector("output").value);
    });
  const [first, second] = await until(seats);
  expect(first[1]).not.toBe(second[1]);
  expect(first[2]).toBe(second[2]);
  const connected = () =>
    page.$$eval('.dot[data-status="connected"]', ({ length }, all) => length === all, count);
  await until(connected);
  const frames = () => page.$eval("nav [type=range]", ({ min, max }) => ({ min: +min, max: +max }));
  const notice = () => page.evaluate(() => document.querySelector(".notice span")?.textContent);
  const replay = async () =>
    verifyReplay(await savedGame(), await savedReplay(page, downloads.path));
  // Someone moves, so that the history depends on SPEED.
  await page.click(".pane .title");
  await page.keyboard.down("d");
  const { max } = await frames();
  await until(async () => (await frames()).max > max + 30);
  await page.keyboard.up("d");
  const before = await replay();

  const { undo } = edit(folder.path, "src/game.ts", "input.axis()", "input.pressed()");
  await until(() =>
    inAll(() =>
      document.querySelector("vite-error-overlay").shadowRoot.textContent.includes("src/game.ts:"),
    ),
  );
  undo();
  expect(await until(seats)).toEqual([first, second]);
  await until(connected);
  // The server has restarted on the same rules, so the history stands.
  const kept = await replay();
  expect([kept.ok, kept.firstFrame <= before.firstFrame]).toEqual([true, true]);

  const slower = files.get("src/game.ts").replace("SPEED = 240", "SPEED = 100");
  const throwing = slower.replace("player.dashedAt = ctx.frame", 'throw new Error("No dash.")');
  writeFiles(folder.path, [["src/game.ts", throwing]]);
  await until(async () => (await notice())?.includes("The rules have changed"));
  expect((await frames()).min).toBeGreaterThan(kept.firstFrame);
  await until(async () => (await frames()).max > (await frames()).min + 10);
  expect(await replay()).toMatchObject({ ok: true });

  // Each page finds its room by quick match, and names the fresh one to which it is sent. After a
  // throw it could not give up its old seat, and asks for that first.
  await until(connected);
  await page.click(".pane .title");
  await page.keyboard.press("Space");
  await until(async () => (await page.$$(".pane .error")).length === 2);
  await page.locator("button::-p-text(Fresh room)").click();
  const fresh = await until(() =>
    page.$eval("#room", ({ textContent }) => /^playground-/.test(textContent) && textContent),
  );
  await page.locator("button::-p-text(Add player)").click();
  count = 3;
  await until(connected);
  expect((await until(seats)).map(([, , room]) => room)).toEqual(Array(3).fill(`"${fresh}"`));

  // Three panes show their whole pages, with no scrolling in them or around them.
  const fits = () => {
    const { scrollHeight, clientHeight } = document.documentElement;
    return { overflow: scrollHeight - clientHeight, isRoomy: clientHeight >= 479 };
  };
  expect(await inAll(fits)).toEqual(Array(3).fill({ overflow: 0, isRoomy: true }));
  expect(await page.$eval("main", (it) => it.scrollHeight - it.clientHeight)).toBe(0);
  const heights = await page.$$eval(".screen", (all) => all.map((it) => it.clientHeight));
  expect(Math.min(...heights)).toBeGreaterThan(230);
});
