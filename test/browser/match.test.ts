import { build } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { launch } from "../support/browsers.ts";
import { until } from "../support/processes.ts";
import { startWorkerd } from "../support/workerd.ts";
import { play } from "./pages/match.ts";

const FRAMES_ALONE = 60;
const FRAMES_TOGETHER = 300;

test("a game of Math.sin, atan2, pow and random stays in sync on workerd, Node, Chromium and Firefox", async () => {
  const server = await startWorkerd("test/browser/pages/match-worker.ts");
  onTestFinished(() => server.close());
  const place = { url: server.url, roomId: "engines" };
  const entryPoints = ["test/browser/pages/match.ts"];
  const bundle = await build({ entryPoints, bundle: true, write: false, globalName: "match" });

  async function onNode() {
    const { room, record } = await play({ ...place, WebSocket });
    onTestFinished(() => room.leave());
    return record;
  }
  async function inBrowser(name) {
    const browser = await launch(name);
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    await page.goto(server.url, { timeout: 0 });
    await page.addScriptTag({ content: bundle.outputFiles[0].text });
    await page.evaluate(
      async (place) => void Object.assign(window, await match.play(place)),
      place,
    );
    return () => page.evaluate(() => record());
  }

  const players = [];
  for (const join of [onNode, () => inBrowser("chromium"), () => inBrowser("firefox"), onNode]) {
    const record = await join();
    players.push(record);
    await until(async () => Object.keys((await record()).hashes).length >= FRAMES_ALONE);
  }
  const { records, common } = await until(async () => {
    const records = await Promise.all(players.map((record) => record()));
    const common = Object.keys(records[3].hashes).filter((frame) =>
      records.every(({ hashes }) => hashes[frame]),
    );
    const failed = records.some(({ stats }) => stats.desyncs);
    return (failed || common.length >= FRAMES_TOGETHER) && { records, common };
  });

  const hashesOf = ({ hashes }) => common.map((frame) => hashes[frame]);
  records.forEach((record, i) => {
    expect([record.error, record.stats.desyncs]).toEqual([null, 0]);
    expect(record.joinedOn).toBeGreaterThanOrEqual(i * FRAMES_ALONE);
    expect(record.stats.inputs).toBeGreaterThan(0);
    expect(record.stats.rollbacks).toBeGreaterThan(0);
    expect(hashesOf(record)).toEqual(hashesOf(records[0]));
  });
});
