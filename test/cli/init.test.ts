import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expect, test } from "vitest";
import { installSpecOf } from "../../src/cli/init/install-spec.ts";
import { project, rollroom } from "../support/cli.ts";

const folderWith = (files = {}) => dirname(project({ "notes.txt": "", ...files }));
const read = (...path) => readFileSync(join(...path), "utf8");

test("a folder with spaces gets a sound game of under 40 lines, and the next step", async () => {
  const cwd = folderWith();
  const { code, output } = await rollroom(["init", "Zoë's Big Game/"], { cwd });
  expect([code, output]).toEqual([
    0,
    expect.stringContaining("cd 'Zoë'\\''s Big Game/'\n  npm install"),
  ]);
  const folder = join(cwd, "Zoë's Big Game");
  expect(read(folder, "wrangler.toml")).toContain('name = "zoe-s-big-game"');
  expect(read(folder, ".gitignore")).toContain("node_modules");
  expect(read(folder, "src/game.ts").split("\n").length).toBeLessThan(40);
  const { scripts, dependencies } = JSON.parse(read(folder, "package.json"));
  expect(Object.keys(scripts)).toEqual(expect.arrayContaining(["dev", "test", "check", "deploy"]));
  expect(dependencies.rollroom).toBe(`file:${resolve()}`);
  const checked = await rollroom(["check", "src/game.ts", "--frames", "100", "--engines", "none"], {
    cwd: folder,
  });
  expect(checked.code, checked.output).toBe(0);
});

test("another host gets a server in place of a worker", async () => {
  const cwd = folderWith();
  await rollroom(["init", ".", "--host", " Deno", "--rollroom", "github:a/b"], { cwd });
  expect(read(cwd, "src/server.ts")).toContain('from "rollroom/deno"');
  expect(readdirSync(cwd)).not.toContain("wrangler.toml");
  expect(read(cwd, "Dockerfile")).toMatch(/FROM denoland\/deno:[\d.]+\n.*\nUSER deno\n/s);
  expect(read(cwd, ".dockerignore")).toContain("data");
  const { dependencies } = JSON.parse(read(cwd, "package.json"));
  expect(dependencies).toMatchObject({ rollroom: "github:a/b", pg: expect.stringMatching(/^8/) });
});

test.each([
  [["."], "already has src/game.ts, so nothing was written"],
  [["notes.txt"], "cannot be written to notes.txt"],
  [["my", "game"], "in quotes if it has spaces"],
  [["new", "--host", "lambda"], 'no host "lambda"'],
])("%j is refused, and nothing changes", async (args, message) => {
  const cwd = folderWith({ "src/game.ts": "mine" });
  expect(await rollroom(["init", ...args], { cwd })).toEqual({
    code: 2,
    output: expect.stringContaining(message),
  });
  expect(readdirSync(cwd, { recursive: true }).sort()).toEqual(["notes.txt", "src", "src/game.ts"]);
  expect(read(cwd, "src/game.ts")).toBe("mine");
});

test.each([
  ["git+ssh://git@example.com/a/b.git#0123abc", "git+ssh://git@example.com/a/b.git#0123abc"],
  ["https://example.com/rollroom-1.2.3.tgz", "https://example.com/rollroom-1.2.3.tgz"],
  ["https://example.com/rollroom/-/rollroom-1.2.3.tgz", "^1.2.3"],
  ["file:packs/rollroom.tgz", "file:HERE/packs/rollroom.tgz"],
])("a copy that came from %s passes on %s", (resolved, spec) => {
  const lock = { packages: { "node_modules/rollroom": { resolved } } };
  for (const files of [
    { "node_modules/.package-lock.json": JSON.stringify(lock) },
    { "package.json": JSON.stringify({ devDependencies: { rollroom: resolved } }) },
  ]) {
    const folder = folderWith(files);
    const root = join(folder, "node_modules/rollroom/");
    expect(installSpecOf(root, "1.2.3")).toBe(spec.replace("HERE", folder));
  }
});
