import { writeFileSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { build } from "esbuild";
import type { Page } from "puppeteer-core";
import { launch } from "../../test/support/browsers.ts";
import { RUNTIMES, startProcess, until } from "../../test/support/processes.ts";
import { startWorkerd } from "../../test/support/workerd.ts";
import {
  type Benchmark,
  count,
  type Options,
  percent,
  printTable,
  quantile,
} from "../benchmark.ts";
import { drawChart } from "./chart.ts";
import { addressOf, enterNamespace, startNetwork } from "./network.ts";
import type { Reading } from "./page.ts";

declare const bench: typeof import("./page.ts");

const PLAYERS_PER_CASE = 2;
/** Longer than the window from which a client takes its lead. */
const WARM_UP_MS = 6000;
const BLOCKED_MS = 3000;

const sum = (values: readonly number[]): number => values.reduce((a, b) => a + b, 0);
const ms = (value: number): string => `${Math.round(value)} ms`;

function settingsOf(options: Options) {
  const browser = options.browser?.trim().toLowerCase() ?? "chromium";
  if (browser !== "chromium" && browser !== "firefox") {
    throw new Error(`--browser must be chromium or firefox, not "${options.browser}".`);
  }
  const lossPercent = count(options, "loss", 5, 30);
  const cases = [0, lossPercent].flatMap((share) =>
    [false, true].map((datagrams) => ({
      label: `${datagrams ? "Datagrams" : "WebSocket"}, ${share ? `${share}%` : "no"} loss`,
      loss: share / 100,
      datagrams,
    })),
  );
  return {
    browser,
    cases,
    players: cases.flatMap((it) => Array<typeof it>(PLAYERS_PER_CASE).fill(it)),
    seconds: count(options, "seconds", 120, 3600),
    rttMs: count(options, "rtt", 50, 500),
    tickRate: count(options, "hz", 60, 120),
    chart: options.chart,
  } as const;
}
type Settings = ReturnType<typeof settingsOf>;
type Network = Awaited<ReturnType<typeof startNetwork>>;

async function measure(settings: Settings, page: Page, relayUrl: string, network: Network) {
  const { cases, players, seconds, rttMs, tickRate } = settings;
  const join = (url: string, datagrams: boolean): Promise<number> =>
    page.evaluate((...args) => bench.join(...args), url, tickRate, datagrams);
  const read = (): Promise<Reading[]> => page.evaluate(() => bench.read());

  await join(relayUrl, false);
  const joinsMs: number[] = [];
  for (const [i, { datagrams }] of players.entries()) {
    joinsMs.push(await join(relayUrl.replace("127.0.0.1", addressOf(i)), datagrams));
  }
  const isUpgraded = ({ transport }: Reading, i: number): boolean =>
    (transport === "webtransport") === players[i]?.datagrams;
  await until(async () => (await read()).every(isUpgraded), "WebTransport");
  await pause(WARM_UP_MS);
  await read();
  network.takeBytes();
  await pause(1000 * seconds);
  const [bytes, readings] = [network.takeBytes(), await read()];
  network.blockUdp();
  await pause(BLOCKED_MS);
  const blocked = await read();
  if (blocked.some(({ reconnects }) => reconnects)) throw new Error("A player had to reconnect.");

  const curves = cases.map((each) => {
    const of = <T>(values: T[]): T[] => values.filter((_, i) => players[i] === each);
    const delaysMs = of(readings).flatMap((it) => it.delaysMs);
    const inputs = sum(of(readings).map((it) => it.inputs));
    const row = {
      "": each.label,
      inputs,
      late: percent(sum(of(readings).map(({ late }) => late)) / inputs, 2),
      "frame delay: median": ms(quantile(delaysMs, 0.5)),
      "99%": ms(quantile(delaysMs, 0.99)),
      "99.9%": ms(quantile(delaysMs, 0.999)),
      traffic: `${(sum(of(bytes)) / PLAYERS_PER_CASE / seconds / 1000).toFixed(1)} kB/s`,
      // With loss, so few joins would show only their luck.
      join: each.loss ? "" : ms(Math.min(...of(joinsMs))),
      "worst delay once UDP is cut": ms(Math.max(...of(blocked).flatMap((it) => it.delaysMs))),
    };
    return { ...each, delaysMs, row };
  });
  const title = `Frame delay at a ${rttMs} ms round trip and ${tickRate} Hz`;
  printTable(
    `${title}, in ${await page.browser().version()}, over ${seconds} s`,
    curves.map(({ row }) => row),
  );
  if (settings.chart) writeFileSync(settings.chart, drawChart(curves, title));
}

async function run(options: Options): Promise<void> {
  const settings = settingsOf(options);
  if (!enterNamespace()) return;
  const closers: (() => unknown)[] = [];
  try {
    const losses = settings.players.map(({ loss }) => loss);
    const network = await startNetwork(settings.rttMs, losses);
    closers.push(network.close);
    const define = { TICK_RATE: `${settings.tickRate}` };
    const server = await startWorkerd("bench/datagrams/worker.ts", { define, detached: false });
    closers.push(server.close);
    const command = [...RUNTIMES.deno, "--unstable-net", "bench/datagrams/relay.ts"];
    const relay = await startProcess(command, { UPSTREAM: server.url }, false);
    closers.push(relay.kill);
    const browser = await launch(settings.browser, { quic: true });
    closers.push(() => browser.close());

    const entryPoints = ["bench/datagrams/page.ts"];
    const bundle = await build({ entryPoints, bundle: true, write: false, globalName: "bench" });
    const page = await browser.newPage();
    await page.goto(server.url);
    await page.addScriptTag({ content: bundle.outputFiles[0]?.text });
    await measure(settings, page, relay.url, network);
  } finally {
    for (const close of closers.reverse()) await close();
  }
}

export default {
  summary: "WebSocket beside datagrams, in a browser, under real packet loss. Linux only.",
  options: {
    seconds: { value: "N", help: "How long to measure. Default: 120." },
    loss: { value: "PERCENT", help: "Of packets, each way. Default: 5." },
    rtt: { value: "MS", help: "The round trip. Default: 50." },
    hz: { value: "N", help: "The game's tick rate. Default: 60." },
    browser: { value: "NAME", help: "chromium or firefox. Default: chromium." },
    chart: { value: "FILE", help: "Writes an SVG chart of the frame delays." },
  },
  run,
} satisfies Benchmark;
