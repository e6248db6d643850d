import type { Page } from "puppeteer-core";
import type { ClientRoom } from "rollroom/client";
import { mean, percent, quantile } from "../benchmark.ts";

export const PHONE = { width: 844, height: 390, isMobile: true, hasTouch: true };
const ON_TIME_MS = 20;

declare const room: ClientRoom;

/** Runs in the page. */
async function watchDraws(forMs: number) {
  const before = room.stats;
  const [gaps, delays]: [number[], number[]] = [[], []];
  const draw = (): Promise<number> => new Promise(requestAnimationFrame);
  const startMs = await draw();
  for (let lastMs = startMs; lastMs - startMs < forMs; ) {
    const nowMs = await draw();
    gaps.push(nowMs - lastMs);
    if (gaps.length % 10 === 1) delays.push(room.stats.budgetDelayFrames);
    lastMs = nowMs;
  }
  return { gaps, delays, before, after: room.stats, status: room.status };
}

/** How evenly an example's page draws, and what a draw costs its main thread. */
export async function measureDraws(page: Page, forMs: number) {
  const session = await page.createCDPSession();
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  const { gaps, delays, before, after, status } = await page.evaluate(watchDraws, forMs);
  const { metrics } = await session.send("Performance.getMetrics");
  const msPerDraw = (metric: string): string =>
    `${((1000 * (metrics.find(({ name }) => name === metric)?.value ?? NaN)) / gaps.length).toFixed(1)} ms`;
  if (status !== "connected" || after.desyncs) throw new Error("The page fell out of the match.");
  const rollbacks = after.rollbacks - before.rollbacks;
  return {
    [`within ${ON_TIME_MS} ms`]: percent(mean(gaps.map((ms) => +(ms <= ON_TIME_MS)))),
    "draws a second": (1000 / mean(gaps)).toFixed(1),
    "95th percentile": `${quantile(gaps, 0.95).toFixed(0)} ms`,
    "CPU a draw": msPerDraw("TaskDuration"),
    "of it script": msPerDraw("ScriptDuration"),
    "rollbacks a second": ((1000 * rollbacks) / forMs).toFixed(1),
    depth: ((after.resimulatedFrames - before.resimulatedFrames) / rollbacks || 0).toFixed(1),
    "delay, frames": mean(delays).toFixed(1),
  };
}
