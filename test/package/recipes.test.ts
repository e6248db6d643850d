// The code of docs/recipes.md, with the packed package and the real tools. It needs Chromium.
import { createHash } from "node:crypto";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { serveStatic } from "@hono/node-server/serve-static";
import { transform } from "esbuild";
import { Hono } from "hono";
import { joinRoom } from "rollroom/client";
import { serve } from "rollroom/node";
import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test } from "vitest";
import WebSocket from "ws";
import game from "../../starter/common/src/game.ts";
import { blocksOf, compile, writeFiles } from "../docs/blocks.ts";
import { launch, newPage } from "../support/browsers.ts";
import { bundleScript, freePort, startProcess, until } from "../support/processes.ts";
import { install, run } from "./npm.ts";
import { startWrangler } from "./wrangler.ts";

const TOOLS = `hono@4.13 vite@8.4 react@19.3 react-dom@19.3 three@0.188
  @types/react@19.3 @types/react-dom@19.3 @types/three@0.188 @types/node@22 pixi.js@8.23
  vue@3.5 @vitejs/plugin-vue@6.1 svelte@5.63 @sveltejs/vite-plugin-svelte@7.4 @reduxjs/toolkit@2.17`.split(
  /\s+/,
);
const PAGES = {
  page: "page.ts",
  threaded: "threaded.ts",
  react: "react.tsx",
  scene: "scene.ts",
  sprites: "sprites.ts",
  store: "store.ts",
  vue: "vue.js",
  svelte: "svelte.js",
};
const MOUNTS = [
  [
    "vue.js",
    'import { createApp } from "vue"; import it from "./Match.vue"; createApp(it).mount("body");',
  ],
  [
    "svelte.js",
    'import { mount } from "svelte"; import it from "./Match.svelte"; mount(it, { target: document.body });',
  ],
];
/** Where the starter's field ends. */
const RIGHT_EDGE = 580;

const { root, tarball } = inject("packed");
const project = join(root, "recipes");
const blocks = blocksOf("docs/recipes.md");
const recipes = new Map(blocks.filter((it) => it.name).map(({ name, code }) => [name, code]));
const only = (language) => blocks.find((it) => it.language === language).code.trim();
const POLICY = only("http").replace("Content-Security-Policy: ", "");
const vite = join(project, "node_modules/vite/bin/vite.js");
const htmlFor = (script) =>
  `<!doctype html><link rel="icon" href="/health"><script type="module" src="${script}"></script>`;

let browser;
beforeAll(async () => {
  const source = readFileSync("starter/common/src/game.ts", "utf8");
  const input = Object.keys(PAGES).map((name) => `${name}.html`);
  writeFiles(project, [
    ...recipes,
    ...MOUNTS,
    ...Object.entries(PAGES).map(([name, file]) => [`${name}.html`, htmlFor(`/${file}`)]),
    ["game.ts", source],
    ["package.json", '{ "private": true, "type": "module" }'],
    [
      "pages.mjs",
      `import { svelte } from "@sveltejs/vite-plugin-svelte";
      import vue from "@vitejs/plugin-vue";
      import { rollroom } from "rollroom/vite";
      export default { plugins: [vue(), svelte(), rollroom()], build: { rollupOptions: { input: ${JSON.stringify(input)} } } }`,
    ],
    ["public/bundled.html", htmlFor("/page.js")],
    ["plain/plain.html", recipes.get("plain.html")],
    ["plain/game.js", (await transform(source, { loader: "ts" })).code],
  ]);
  await install(project, tarball, ...TOOLS);
  cpSync(
    join(project, "node_modules/rollroom/dist/rollroom.js"),
    join(project, "plain/rollroom.js"),
  );
  browser = await launch("chromium");
}, 600_000);
afterAll(() => browser?.close());

/** Serves the rooms, and a folder of the project's under a policy. */
async function host(folder, policy = POLICY) {
  const mount = (routes) =>
    new Hono().route("/", routes).use(
      (c, next) => {
        c.header("Content-Security-Policy", policy);
        return next();
      },
      serveStatic({ root: join(project, folder) }),
    );
  const server = await serve(game, {
    dataDir: false,
    port: 0,
    authorizeAdmin: () => true,
    mount,
    log() {},
  });
  onTestFinished(() => server.close());
  return server.url;
}

async function visit(url) {
  const page = await newPage(browser);
  onTestFinished(() => page.close());
  const errors = [];
  page.on("pageerror", ({ message }) => errors.push(message));
  page.on(
    "console",
    (line) => /Content Security|froze the state/i.test(line.text()) && errors.push(line.text()),
  );
  await page.goto(url, { timeout: 0 });
  const shows = async (text) => {
    const body = () => page.evaluate(() => document.body.textContent);
    await until(async () => errors.length || (await body()).includes(text), text);
    expect(errors).toEqual([]);
  };
  return Object.assign(page, { errors, shows });
}

/** Holds a key in the page until a spectator, on Node, sees its player reach the edge. */
async function walkRight(url, path) {
  const other = await joinRoom(game, { url, roomId: "lobby", WebSocket, spectate: true });
  onTestFinished(() => other.leave());
  const page = await visit(url + path);
  await until(async () => {
    await page.keyboard.up("d");
    await page.keyboard.down("d");
    await new Promise((wake) => setTimeout(wake, 200));
    const players = [...other.confirmed.state.players.values()];
    return page.errors.length || (players.length === 1 && players[0].x === RIGHT_EDGE);
  });
  expect(page.errors).toEqual([]);
  const { figures } = await (await fetch(`${url}/rooms/lobby`)).json();
  expect(figures.desyncs).toBe(0);
  return page;
}
const ARRIVED = `"x":${RIGHT_EDGE},`;

test("the recipes compile", async () => {
  expect(await compile(project, { jsx: "react-jsx", allowJs: false, checkJs: false })).toBe("");
});

test("a page bundled by esbuild plays, under the policy", async () => {
  await run(project, ...only("sh").split(" "));
  await (await walkRight(await host("public"), "/bundled.html")).shows(ARRIVED);
});

test("a policy that forbids Wasm gets an error that says so", async () => {
  await run(project, ...only("sh").split(" "));
  const page = await visit(`${await host("public", "default-src 'self'")}/bundled.html`);
  await until(() =>
    page.errors.some((it) => /WebAssembly is blocked.*'wasm-unsafe-eval'/s.test(it)),
  );
});

test("a page with no bundler plays, and shows the overlay, under the policy", async () => {
  const hashes = [...recipes.get("plain.html").matchAll(/<script.*?>(.*?)<\/script>/gs)].map(
    ([, code]) => `'sha256-${createHash("sha256").update(code).digest("base64")}'`,
  );
  const page = await walkRight(await host("plain", [POLICY, ...hashes].join(" ")), "/plain.html");
  await page.shows(ARRIVED);
  const isShown = await page.evaluate(`(async () => {
    const { createOverlay, joinRoom } = await import("/rollroom.js");
    const { default: game } = await import("/game.js");
    const overlay = createOverlay({ parent: document.documentElement });
    const { WebSocket } = overlay;
    overlay.show(await joinRoom(game, { url: location.origin, roomId: "lobby", WebSocket }));
    return overlay.visible;
  })()`);
  expect(isShown).toBe(true);
  await page.shows("[2,");
});

describe("built by Vite, under the policy", () => {
  beforeAll(() => run(project, process.execPath, vite, "build", "--config", "pages.mjs"));

  test.each([
    ["a page", "page", ARRIVED],
    ["a Web Worker", "threaded", ARRIVED],
    ["React", "react", "1 playing"],
    ["Vue", "vue", `You at ${RIGHT_EDGE}`],
    ["Svelte", "svelte", `You at ${RIGHT_EDGE}`],
    ["Redux Toolkit", "store", ARRIVED],
  ])("%s plays", async (_, name, text) => {
    await (await walkRight(await host("dist"), `/${name}.html`)).shows(text);
  });

  test.each([
    ["Three.js", "scene"],
    ["PixiJS", "sprites"],
  ])("%s draws the player where the game has it", async (_, name) => {
    const page = await walkRight(await host("dist"), `/${name}.html`);
    const strip = (x) =>
      page.screenshot({ encoding: "base64", clip: { x, y: 8, width: 8, height: 400 } });
    await until(
      async () =>
        (await strip(300)) === (await strip(100)) &&
        (await strip(RIGHT_EDGE)) !== (await strip(100)),
    );
  });
});

test("Vite's dev server plays, and React's strict mode holds one seat", async () => {
  const config = recipes.get("vite.config.ts").replace("http://localhost:8787", await host("."));
  writeFiles(project, [["vite.config.ts", config]]);
  const port = await freePort();
  const flags = ["--host", "127.0.0.1", "--port", `${port}`];
  const dev = await startProcess([process.execPath, vite, project, ...flags], {
    NODE_ENV: "development",
  });
  onTestFinished(() => dev.kill());
  await (await walkRight(dev.url, "/react.html")).shows("1 playing");
  // A join that was made and given up would have taken the first id.
  const { players } = await (await fetch(`${dev.url}/rooms/lobby`)).json();
  expect(players.map(({ id }) => id)).toEqual([1]);
});

test.each(["wrangler", "Node"])("an existing Hono app keeps its routes, on %s", async (runtime) => {
  writeFiles(project, [
    ["server.ts", recipes.get("server.ts").replace("8787", "0, dataDir: false")],
    ["wrangler.toml", blocksOf("docs/hosting.md").find((it) => it.language === "toml").code],
  ]);
  const server = await (runtime === "Node"
    ? startProcess([process.execPath, await bundleScript(join(project, "server.ts"), project)])
    : startWrangler(project));
  onTestFinished(() => server.kill());
  expect(await (await fetch(`${server.url}/news`)).json()).toEqual(["Season 2 is here"]);
  const room = await joinRoom(game, { url: `${server.url}/game`, roomId: "lobby", WebSocket });
  onTestFinished(() => room.leave());
  room.setInput({ x: 1 });
  await until(() => room.confirmed.state.players.get(1).x === RIGHT_EDGE);
  await until(() => server.lines.some((line) => line.includes("<-- GET /game/rooms/lobby/socket")));
});
