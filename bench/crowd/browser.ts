// The example's own page in a slowed Chromium, as the last player of a full room.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "puppeteer-core";
import { launch } from "../../test/support/browsers.ts";
import type { Row } from "../benchmark.ts";
import { type Child, withChild } from "../child-process.ts";
import { measureDraws, PHONE } from "../slow-device/draws.ts";
import { farServer } from "../slow-device/far-server.ts";
import { ROOM_ID, RTT_MS, type Run } from "./cases.ts";
import type { Calls } from "./example-child.ts";
import { handOf, INPUT_MS } from "./hand.ts";

export const SLOWDOWN = 4;
const FOLDER = "examples/blobs/public";
const REACH_PX = 150;

async function steer(page: Page, forMs: number): Promise<void> {
  const hand = handOf(0);
  const startMs = performance.now();
  for (let ms = 0; ms < forMs; ms = performance.now() - startMs) {
    const { aim, split } = hand(ms);
    const [dx, dy] = [REACH_PX * Math.cos(aim), REACH_PX * Math.sin(aim)];
    await page.mouse.move(PHONE.width / 2 + dx, PHONE.height / 2 + dy);
    if (split) await page.keyboard.press("Space");
    await sleep(INPUT_MS);
  }
}

async function play(roomUrl: string, { warmUpMs, forMs }: Run): Promise<Row> {
  const script = readFileSync(`${FOLDER}/main.js`, "utf8");
  const browser = await launch("chromium");
  const far = await farServer(FOLDER, script, +new URL(roomUrl).port, RTT_MS);
  try {
    const page = await browser.newPage();
    await page.setViewport(PHONE);
    await page.goto(`${far.url}/?room=${ROOM_ID}`, { timeout: 90_000 });
    await page.click("#play");
    await page.waitForFunction("window.room", { polling: 100, timeout: 90_000 });
    await page.emulateCPUThrottling(SLOWDOWN);
    await steer(page, warmUpMs);
    const [figures] = await Promise.all([measureDraws(page, forMs), steer(page, forMs)]);
    return figures;
  } finally {
    await browser.close();
    far.close();
  }
}

export const inBrowser = (script: string, run: Run): Promise<Row> =>
  withChild(script, (server: Child<Calls>) =>
    withChild(script, async (others: Child<Calls>) => {
      const url = await server.call("serve");
      await others.call("fill", url, run.players - 1);
      return play(url, run);
    }),
  );
