// The tutorial, step by step under `npm run dev`, in a project that links to this checkout.
import { mkdirSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { quickMatch } from "rollroom/lobby";
import { afterAll, beforeAll, expect, onTestFailed, onTestFinished, test } from "vitest";
import WebSocket from "ws";
import { starterFiles } from "../../src/cli/init/starter.ts";
import { writeFiles } from "../docs/blocks.ts";
import { followTutorial } from "../docs/tutorial.ts";
import { launch } from "../support/browsers.ts";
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

test("the tutorial's game dashes, beeps, names a winner, and matches people with bots", async () => {
  onTestFailed(() => console.log(dev.log()));
  const { page, notice, overlay, seated, reloadsAfter } = await openTab(browser, dev.url);
  onTestFinished(() => page.close());
  await page.evaluateOnNewDocument(spyOnSound);
  await seated();
  for (const next of followTutorial(files).values()) {
    for (const path of ["src/game.ts", "src/worker.ts", "src/page.ts"]) {
      const text = next.get(path);
      if (text === files.get(path)) continue;
      await reloadsAfter(() => writeFiles(folder.path, [[path, text]]));
      expect(await overlay()).toBeUndefined();
    }
    files = next;
  }

  await page.keyboard.press("q");
  expect(await page.evaluate(() => audioCalls)).toEqual(["made on keydown", "resumed on keydown"]);

  const { default: game } = await import(join(folder.path, "src/game.ts"));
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

  rival.on("confirmed", () => {
    const { players, coin } = rival.predicted.state;
    const { x, y } = players.get(rival.playerId);
    rival.setInput({ x: (coin.x - x) / 40, y: (coin.y - y) / 40 });
  });
  await until(async () => (await notice()) === `Player ${rival.playerId} wins the round.`);
  await until(async () => (await notice()) === seat);
  expect(await page.evaluate(() => beeps)).toContain(220);
  expect(await overlay()).toBeUndefined();
}, 200_000);

test("the playground shows it as two players, who see a mistake and keep their seats", async () => {
  onTestFailed(() => console.log(dev.log()));
  const address = `localhost:${new URL(dev.url).port}`;
  const playground = await serving(".", `node dist/cli/main.js playground ${address} --port $PORT`);
  onTestFinished(() => playground.stop());
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  await page.setViewport({ width: 1400, height: 900 });
  await page.goto(playground.url, { timeout: 0 });

  async function inBoth(reader) {
    const panes = page.mainFrame().childFrames();
    const found = await Promise.all(panes.map((pane) => pane.evaluate(reader).catch(() => {})));
    return found.length === 2 && found.every(Boolean) && found;
  }
  const seats = () =>
    inBoth(() => {
      const isClear = !document.querySelector("vite-error-overlay");
      return isClear && /^Player (\d+) in room (.*)/.exec(document.querySelector("output").value);
    });
  const [first, second] = await until(seats);
  expect(first[1]).not.toBe(second[1]);
  expect(first[2]).toBe(second[2]);
  const connected = () =>
    page.$$eval('.dot[data-status="connected"]', ({ length }) => length === 2);
  await until(connected);

  const { undo } = edit(folder.path, "src/game.ts", "input.axis()", "input.pressed()");
  await until(() =>
    inBoth(() =>
      document.querySelector("vite-error-overlay").shadowRoot.textContent.includes("src/game.ts:"),
    ),
  );
  undo();
  expect(await until(seats)).toEqual([first, second]);
  await until(connected);
});
