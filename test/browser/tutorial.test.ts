import { join } from "node:path";
import { build } from "esbuild";
import { joinRoom } from "rollroom/client";
import { expect, onTestFinished, test } from "vitest";
import WebSocket from "ws";
import { starterFiles } from "../../src/cli/init/starter.ts";
import { writeFiles } from "../docs/blocks.ts";
import { followTutorial } from "../docs/tutorial.ts";
import { launch } from "../support/browsers.ts";
import { scratchFolder, until } from "../support/processes.ts";
import { startWorkerd } from "../support/workerd.ts";

test("the tutorial's finished game dashes, beeps and names a winner", async () => {
  const folder = scratchFolder();
  onTestFinished(folder.remove);
  const pathOf = (name) => join(folder.path, name);
  const steps = followTutorial(starterFiles("my-game", "cloudflare", ""));
  const files = [...steps.values()].at(-1);
  // So that "rollroom" is this checkout.
  files.delete("package.json");
  writeFiles(folder.path, files);
  const entryPoints = [pathOf("src/page.ts")];
  await build({ entryPoints, outdir: pathOf("public"), bundle: true, format: "esm" });
  const server = await startWorkerd(pathOf("src/worker.ts"), { assets: pathOf("public") });
  onTestFinished(() => server.close());

  const browser = await launch("chromium");
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.evaluateOnNewDocument(() => {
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
  });
  const errors = [];
  page.on("pageerror", ({ message }) => errors.push(message));
  await page.goto(server.url, { timeout: 0 });
  const notice = () => page.$eval("output", ({ value }) => value);
  await until(async () => (await notice()).startsWith("Player 1 in"));

  await page.keyboard.press("q");
  expect(await page.evaluate(() => audioCalls)).toEqual(["made on keydown", "resumed on keydown"]);

  const { default: game } = await import(pathOf("src/game.ts"));
  const rival = await joinRoom(game, { url: server.url, roomId: "lobby", WebSocket });
  onTestFinished(() => rival.leave());
  rival.on("confirmed", () => {
    const { players, coin } = rival.predicted.state;
    const { x, y } = players.get(2);
    rival.setInput({ x: (coin.x - x) / 40, y: (coin.y - y) / 40 });
  });
  await until(async () => {
    await page.keyboard.press("Space");
    return rival.confirmed.state.players.get(1).dashedAt > 0;
  });
  await until(async () => (await notice()) === "Player 2 wins the round.");
  expect(await page.evaluate(() => beeps)).toContain(220);
  expect(errors).toEqual([]);
});
