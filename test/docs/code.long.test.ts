// The manual's code against the built package. blocks.ts says how a block becomes a file.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { simulate, syncTest } from "rollroom/testing";
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import WebSocket from "ws";
import { scratchFolder } from "../support/processes.ts";
import { blocksOf, compile, isScript, PAGES, writeFiles } from "./blocks.ts";
import { layOut } from "./layout.ts";

/** Their code is all whole files, which the tests that are named after them run. */
const ELSEWHERE = ["tutorial", "recipes", "portals", "from-colyseus"].map((it) => `docs/${it}.md`);
const OTHER_LANGUAGES = ["", "text", "sh", "toml", "json", "css", "sql", "mermaid"];
/** A browser, a file of the reader's, or somebody's server. */
const OUT_OF_REACH =
  /\b(document|AudioContext|requestAnimationFrame|createOverlay|readFile\w*\(|serveRelay|fetch\(")/;

// Servers and clients are real. Only where they listen, store and connect is the test's choice.
const { host, opened } = vi.hoisted(() => {
  const opened = [];
  async function serve(game, { publicDir, dataDir, cluster, ...options } = {}) {
    const { serve } = await vi.importActual("rollroom/node");
    const server = await serve(game, {
      dataDir: false,
      ...options,
      port: 0,
      hostname: "127.0.0.1",
      log() {},
    });
    opened.push(() => server.close());
    return server;
  }
  return { host: { serve }, opened };
});
vi.mock("rollroom/node", () => host);
vi.mock("rollroom/bun", () => host);
vi.mock("rollroom/deno", () => host);
vi.mock("rollroom/client", async (original) => {
  const client = await original();
  async function joinRoom(game, options) {
    const { url } = await host.serve(game);
    const room = await client.joinRoom(game, { ...options, url, WebSocket });
    opened.push(() => room.leave());
    return room;
  }
  return { ...client, joinRoom };
});
vi.stubGlobal("location", new URL("http://localhost:8787"));
vi.spyOn(console, "log").mockImplementation(() => {});

const folder = scratchFolder();
afterAll(folder.remove);
const scripts = PAGES.filter((page) => !ELSEWHERE.includes(page)).flatMap((page) => {
  const { files, scripts } = layOut(page);
  if (scripts.length) writeFiles(join(folder.path, page), files);
  return scripts.map((it) => ({ ...it, path: join(folder.path, page, it.file) }));
});
const runnable = scripts.filter(({ isWhole, code }) => isWhole && !OUT_OF_REACH.test(code));
const definesTests = ({ code }) => /^test\b/m.test(code);

test("no block of code escapes these tests", () => {
  const escapes = (block) =>
    ELSEWHERE.includes(block.page)
      ? !block.name && !["sh", "http"].includes(block.language)
      : !isScript(block) && !OTHER_LANGUAGES.includes(block.language);
  expect(PAGES.flatMap(blocksOf).filter(escapes)).toEqual([]);
  for (const page of PAGES) {
    const fences = readFileSync(page, "utf8").match(/```|~~~/g) ?? [];
    expect(blocksOf(page).length * 2, page).toBe(fences.length);
  }
  expect(runnable.length).toBeGreaterThan(scripts.length / 2);
});

test("every block compiles, and a misspelt option would not", async () => {
  const canary = 'import { serve } from "rollroom/node"; serve(null as never, { prot: 1 });';
  writeFileSync(join(folder.path, "canary.ts"), canary);
  const errors = (await compile(folder.path)).trim().split("\n");
  expect(errors).toEqual([expect.stringMatching(/canary\.ts.*'prot'/)]);
});

test.each(runnable.filter((it) => !definesTests(it)).map((it) => [it.page, it.line, it.path]))(
  "%s:%i runs, and a game in it plays without a fault",
  async (_page, _line, path) => {
    onTestFinished(async () => {
      while (opened.length) await opened.pop()();
    });
    const { default: game } = await import(path);
    if (!game?.tickRate) return;
    expect((await syncTest(game, { frames: 200 })).failure).toBeNull();
    const players = [{ data: { name: "Ada" } }, { data: { name: "Bo" } }];
    expect((await simulate(game, { players, durationMs: 1000 })).problems).toEqual([]);
  },
);

for (const { page, line, path } of runnable.filter(definesTests)) {
  describe(`${page}:${line}`, async () => void (await import(path)));
}
