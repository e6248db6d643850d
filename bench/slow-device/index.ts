// The examples' own pages in a throttled Chromium. bench/README.md has the method.
import { resolve } from "node:path";
import { build } from "esbuild";
import type { Browser, Page } from "puppeteer-core";
import type { Game } from "rollroom";
import { joinRoom } from "rollroom/client";
import { serve } from "rollroom/node";
import { WebSocket } from "ws";
import arena from "../../examples/arena/game.ts";
import crateball from "../../examples/physics/game.ts";
import { randomInput } from "../../src/testing/bot.ts";
import { launch } from "../../test/support/browsers.ts";
import { type Benchmark, count, printTable } from "../benchmark.ts";
import { seeded } from "../peers/workload.ts";
import { measureDraws, PHONE } from "./draws.ts";
import { farServer } from "./far-server.ts";

const EXAMPLES = {
  crateball: { game: crateball as unknown as Game, folder: "examples/physics" },
  arena: { game: arena as unknown as Game, folder: "examples/arena" },
};
/** What is added to the page's options for `joinRoom`. The last is all that a budget could gain. */
const SETTINGS = {
  "no budget": { predictionBudgetMs: Number.MAX_SAFE_INTEGER },
  "the default budget": {},
  "no prediction": { maxPredictionFrames: 0 },
};
const RTT_MS = 150;
const OTHERS = 3;
const CHANGES_PER_SECOND = 6;
const WARM_UP_MS = 5000;
const roomId = "slow";

/** The example's page, whose `joinRoom` also gets `options`. */
async function scriptOf(folder: string, options: object): Promise<string> {
  const real = JSON.stringify(resolve("dist/page/index.js"));
  const contents = `import { joinRoom as join } from ${real};
    export * from ${real};
    export const joinRoom = (game, own) => join(game, { ...own, ...${JSON.stringify(options)} });`;
  const { outputFiles } = await build({
    entryPoints: [`${folder}/page/main.ts`],
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2022",
    write: false,
    plugins: [
      {
        name: "options",
        setup({ onResolve, onLoad }) {
          onResolve({ filter: /^rollroom\/client$/ }, ({ path }) => ({ path, namespace: "own" }));
          onLoad({ filter: /./, namespace: "own" }, () => ({ contents, resolveDir: "." }));
        },
      },
    ],
  });
  return outputFiles[0]?.text ?? "";
}

/** Returns a function that makes them leave. */
async function addOthers(game: Game, url: string): Promise<() => void> {
  const leaves: (() => void)[] = [];
  for (let i = 0; i < OTHERS; i++) {
    const other = await joinRoom(game, { url, roomId, WebSocket, maxPredictionFrames: 0 });
    const random = seeded(i);
    const play = (): void => other.setInput(randomInput(game.input, random));
    const timer = setInterval(play, 1000 / CHANGES_PER_SECOND + 7 * (i - 1));
    leaves.push(() => {
      clearInterval(timer);
      other.leave();
    });
  }
  return () => {
    for (const leave of leaves) leave();
  };
}

/** The page's own player runs left and right. */
async function steer(page: Page, forMs: number): Promise<void> {
  const endMs = performance.now() + forMs;
  for (let turn = 0; performance.now() < endMs; turn++) {
    await page.keyboard.press(turn % 2 ? "a" : "d", { delay: 400 });
  }
}

async function measure(
  browser: Browser,
  { game, folder }: (typeof EXAMPLES)["arena"],
  options: object,
  slowdown: number,
  forMs: number,
) {
  const script = await scriptOf(folder, options);
  const server = await serve(game, { dataDir: false, port: 0, hostname: "127.0.0.1", log() {} });
  const far = await farServer(`${folder}/public`, script, +new URL(server.url).port, RTT_MS);
  const dismiss = await addOthers(game, far.url);
  const page = await browser.newPage();
  try {
    await page.setViewport(PHONE);
    await page.goto(`${far.url}/?room=${roomId}`, { timeout: 90_000 });
    await page.waitForFunction("window.room", { polling: 100, timeout: 90_000 });
    await page.emulateCPUThrottling(slowdown);
    await steer(page, WARM_UP_MS);
    const [figures] = await Promise.all([measureDraws(page, forMs), steer(page, forMs)]);
    return figures;
  } finally {
    await page.close();
    dismiss();
    far.close();
    await server.close();
  }
}

export default {
  summary: `Draws of two examples in a slowed Chromium, at ${RTT_MS} ms, with ${OTHERS} others playing.`,
  options: {
    example: { value: "NAME", help: `only one of ${Object.keys(EXAMPLES).join(", ")}` },
    slowdown: { value: "N", help: "how many times the page's CPU is slowed (6)" },
    seconds: { value: "N", help: "to measure each row, after 5 to warm up (10)" },
  },
  async run(options) {
    const wanted = options.example?.trim().toLowerCase();
    const examples = Object.entries(EXAMPLES).filter(([name]) => name === (wanted ?? name));
    if (!examples.length) {
      throw new Error(`--example takes ${Object.keys(EXAMPLES).join(" or ")}, not "${wanted}".`);
    }
    const slowdown = count(options, "slowdown", 6, 50);
    const forMs = 1000 * count(options, "seconds", 10, 40);
    const browser = await launch("chromium");
    const rows = [];
    try {
      for (const [example, parts] of examples) {
        for (const [client, added] of Object.entries(SETTINGS)) {
          console.error(`Measuring ${example} with ${client}.`);
          const figures = await measure(browser, parts, added, slowdown, forMs);
          rows.push({ example, client, ...figures });
        }
      }
    } finally {
      await browser.close();
    }
    printTable(`Draws with the CPU slowed ${slowdown} times`, rows);
  },
} satisfies Benchmark;
