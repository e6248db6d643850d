// What the development loop refuses. test/browser/starter.test.ts has the loop itself.
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { rollroom } from "rollroom/vite";
import { createServer } from "vite";
import { expect, onTestFinished, test, vi } from "vitest";
import { faultOf } from "../../src/vite/fault.ts";
import { project } from "../support/cli.ts";
import { until } from "../support/processes.ts";

const folderWith = (files) => dirname(project({ "notes.txt": "", ...files }));

test.each([
  [{}, "options.server"],
  [{ server: "a.ts", run: "bun" }, 'like ["bun"]'],
  [{ server: "a.ts", run: ["bun"], paths: ["api"] }, 'like ["/api"]'],
  [{ server: "a.ts", paths: ["/api"] }, "needs run"],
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

test("a save of a file in public/ reloads the pages", async () => {
  const { root, vite } = await startVite({}, { "public/map.txt": "" });
  const send = vi.spyOn(vite.ws, "send");
  // The watcher may not have seen the folder yet.
  await until(() => {
    writeFileSync(join(root, "public/map.txt"), "new");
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
