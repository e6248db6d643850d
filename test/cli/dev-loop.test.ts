// What the development loop refuses. test/browser/starter.test.ts has the loop itself.
import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { rollroom } from "rollroom/vite";
import { createServer } from "vite";
import { expect, onTestFinished, test, vi } from "vitest";
import { faultOf } from "../../src/vite/fault.ts";
import { limitLoops } from "../../src/vite/loop-limit.ts";
import { pathsOfNaN } from "../../src/vite/page/find-nan.ts";
import { project } from "../support/cli.ts";
import { probe } from "../support/games.ts";
import { until } from "../support/processes.ts";

const folderWith = (files) => dirname(project({ "notes.txt": "", ...files }));

test.each([
  [{}, "options.server"],
  [{ server: "a.ts", run: "bun" }, 'like ["bun"]'],
  [{ server: "a.ts", run: ["bun"], paths: ["api"] }, 'like ["/api"]'],
  [{ server: "a.ts", paths: ["/api"] }, "needs run"],
  [{ server: "a.ts", maxLoopMs: "2s" }, "maxLoopMs"],
  [{ server: "a.ts", gaem: "b.ts" }, "gaem"],
])("the plugin refuses %j", (options, words) => {
  expect(() => rollroom(options)).toThrow(words);
});

/** Vite, in front of a server of a few lines. `errors` is what it printed and showed. */
async function startVite(options, files = {}) {
  const root = folderWith({ "src/game.ts": "", "server.mjs": "", ...files });
  const errors = [];
  const vite = await createServer({
    root,
    configFile: false,
    mode: "development",
    logLevel: "silent",
    plugins: [rollroom({ server: "server.mjs", run: [process.execPath], ...options })],
    server: { host: "127.0.0.1", port: 0 },
  });
  vite.config.logger.error = (text) => errors.push(text);
  onTestFinished(() => vite.close());
  await vite.listen();
  return { url: vite.resolvedUrls.local[0], errors, root, vite };
}

test.each([
  [{ game: "rules.ts" }, /There is no .*rules\.ts\. Set "game"/],
  [{ run: ["no-such-runtime"] }, /no-such-runtime did not start\. Is it installed\?/],
  [{}, /The server exited with 0/],
])("%j is named as the reason why no server runs", async (options, reason) => {
  const { errors, url } = await startVite(options);
  expect(await until(() => errors[0])).toMatch(reason);
  expect((await fetch(`${url}health`)).status).toBeGreaterThanOrEqual(500);
});

test("paths of one's own reach the server, and those that only begin alike do not", async () => {
  const server = `import { createServer } from "node:http";
    createServer((request, response) => response.end(request.url)).listen(process.env.PORT, process.env.HOST);`;
  const { url } = await startVite(
    { paths: ["/api/"] },
    { "server.mjs": server, "public/rooms.txt": "a file" },
  );
  const text = async (path) => (await fetch(url + path)).text();
  expect(await Promise.all(["api/top?n=3", "lobby/queues/casual", "rooms.txt"].map(text))).toEqual([
    "/api/top?n=3",
    "/lobby/queues/casual",
    "a file",
  ]);
});

test("an endless loop as the game loads is named by its line, and Vite runs on", async () => {
  const files = { "src/game.ts": "interface A {}\n\nlet n: number = 0;\nwhile (n < 1) n *= 2;" };
  const { errors } = await startVite({ maxLoopMs: 100 }, files);
  expect(await until(() => errors[0])).toMatch(/The loop at .*game\.ts:4:1 seems endless/);
});

const limited = (code) => `${limitLoops(code, 20, (line) => `line ${line}`)}`;
const AsyncFunction = (async () => {}).constructor;

test.each([
  "for (;;);",
  "do {} while (true)",
  "const list = [0]; for (const it of list) if (list.length < 1e8) list.push(it);",
  "outer: for (;;) for (let i = 0; i < 3; i++) continue outer;",
  "while (true) { async function later() { await 0; } }",
  "for (const it of (function* () { for (;;) yield; })());",
])("%s is stopped", (code) => {
  expect(new Function(limited(`\n${code}`))).toThrow("The loop at line 2 seems endless");
});

test.each([
  ["let n = 0; if (n) for (;;) n++; else while (n < 5) n++\nreturn n", 5],
  ["let n = 0; for(;n<2;)n++;for(;n<4;){n++}do n++; while (n < 6) return n", 6],
  ["let n = 0; a: b: for (const i in [1, 2]) for (;;) { n++; continue a; } return n", 2],
  ["const end = Date.now() + 60; while (Date.now() < end) await 0; return 1", 1],
])("%j gives what it gave without a limit", async (code, value) => {
  expect(await new AsyncFunction(limited(code))()).toBe(value);
});

test("a server that was only held up is reported, and then that it answers again", async () => {
  const server = `import { existsSync } from "node:fs";
    import { createServer } from "node:http";
    createServer((_, response) => {
      while (!existsSync("node_modules/go"));
      response.end();
    }).listen(process.env.PORT, process.env.HOST);`;
  const { url, errors, root, vite } = await startVite({ maxLoopMs: 250 }, { "server.mjs": server });
  const send = vi.spyOn(vite.ws, "send");
  const answer = fetch(`${url}health`);
  expect(await until(() => errors[0])).toContain("has stopped answering");
  // Where Vite does not watch, since a new file would count as a save.
  mkdirSync(join(root, "node_modules/go"), { recursive: true });
  expect((await answer).status).toBe(200);
  await until(() => send.mock.calls.some(([{ type }]) => type === "update"));
});

test("NaN is found wherever a state holds it", () => {
  const ring = { at: [1, NaN] };
  ring.self = ring;
  const state = {
    ring,
    byId: new Map([[3, { x: NaN }]]),
    heat: Float32Array.of(0, NaN),
    far: Infinity,
  };
  expect(pathsOfNaN(probe, state)).toEqual([
    "state.ring.at[1]",
    "state.byId.get(3).x",
    "state.heat[1]",
  ]);
  expect(pathsOfNaN(probe, { far: Infinity, name: "NaN" })).toEqual([]);
});

test("a second write right after a save, as a formatter makes, is tried too", async () => {
  const { root, errors, vite } = await startVite({}, { "src/game.ts": "throw new Error('start')" });
  const save = (text) => writeFileSync(join(root, "src/game.ts"), `throw new Error("${text}")`);
  await until(() => errors.length);
  await until(() => {
    if (errors.length > 1) return true;
    save("watched");
    return pause(100);
  });
  // After the first has been read, and within the 50 ms in which a watcher reports no second change.
  vite.config.logger.error = (text) => (/^first/.test(text) ? save("second") : errors.push(text));
  await pause(60);
  save("first");
  await until(() => errors.at(-1).startsWith("second"));
});

test("a save of a file in public/ reloads the pages", async () => {
  const { root, vite } = await startVite({}, { "public/map.txt": "" });
  const send = vi.spyOn(vite.ws, "send");
  // The watcher may not have seen the folder yet.
  await until(async () => {
    writeFileSync(join(root, "public/map.txt"), "new");
    // A file counts as saved once it has been left alone for a moment.
    await pause(50);
    return send.mock.calls.length;
  });
  expect(send).toHaveBeenCalledWith({ type: "full-reload" });
});

test("a stack leads to the user's line, however it writes the path", () => {
  const file = join(folderWith({ "my game (2)/é.ts": "one\r\ntwo" }), "my game (2)/é.ts");
  for (const written of [file, pathToFileURL(file).href, pathToFileURL(file).pathname]) {
    const stack = `Error: no\n at f (/x/node_modules/a.js:1:1)\n at step (${written}:2:1)`;
    expect(faultOf(Object.assign(new Error("no"), { stack }))).toMatchObject({
      loc: { file, line: 2 },
      frame: "1   | one\n2   > two",
    });
  }
});

test.each([[[]], [["game", "--host", "bun"]]])(
  "npm run new %j says how to type it",
  async (args) => {
    const failure = await promisify(execFile)("npm", ["run", "new", ...args]).catch((it) => it);
    expect(failure.stderr).toContain("Usage: npm run new -- FOLDER");
  },
);
