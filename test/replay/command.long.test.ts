import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { scratchFolder } from "../support/processes.ts";
import { clip } from "./support.ts";

const GAME = "test/replay/golden/custom.ts";
const REPLAY = "test/replay/golden/custom.replay";
const folder = scratchFolder();
afterAll(folder.remove);

function saved(name, content) {
  writeFileSync(join(folder.path, name), content);
  return join(folder.path, name);
}

function replay(...args) {
  const command = ["dist/cli/main.js", "replay", ...args];
  const { status, stdout, stderr } = spawnSync(process.execPath, command, { encoding: "utf8" });
  return `${status} ${stdout}${stderr}`;
}

test("verify passes a sound replay, and says when it is truncated", () => {
  expect(replay("verify", GAME, REPLAY)).toMatch(/^0 OK: 2,\d+ frames \(0:01:5\d\) match\.\n/);
  const cut = saved("cut.replay", readFileSync(REPLAY).subarray(0, -2000));
  expect(replay("verify", GAME, cut)).toMatch(/^0 OK.*\nThe file is truncated: it stops at frame/);
});

test("verify names the first frame that a changed game gets wrong, and the values", () => {
  const change = "if (ctx.frame >= 1300) world.wave = 7;\n for (const {";
  const game = saved("changed.ts", readFileSync(GAME, "utf8").replace("for (const {", change));
  expect(replay("verify", game, REPLAY)).toMatch(
    /^1 The first frame that differs is 1300, at 0:01:05\.\n.*\n.*\n {2}state\.wave: recorded \d+, now 7\n/,
  );
  const json = replay("verify", game, REPLAY, "--json").split("\n")[0];
  expect(JSON.parse(json.slice(2))).toMatchObject({ ok: false, mismatch: { frame: 1300 } });
});

test("a wrong game, a wrong file and wrong words each get their reason", () => {
  expect(replay("verify", "test/replay/golden/slab.ts", REPLAY)).toMatch(/^1 .*"golden-custom"/);
  expect(replay("info", GAME)).toMatch(/^1 .*not a Rollroom replay/);
  expect(replay("info", "nothing.replay")).toMatch(/^2 .*no file at nothing.replay/);
  expect(replay("verify", REPLAY, "game.ts")).toMatch(/^2 .*verify GAME_FILE REPLAY_FILE/);
  expect(replay("verify", REPLAY)).toMatch(/^2 .*replay verify GAME_FILE REPLAY_FILE/);
});

test("info needs no game, and a replay's text cannot steer the terminal", async () => {
  const text = replay("info", REPLAY);
  expect(text).toMatch(/^0 game +golden-custom, version 1, 20 Hz\n/);
  expect(text).toMatch(/restarts +1\n.*complete\n$/s);
  const { segments } = JSON.parse(replay("info", REPLAY, "--json").slice(2));
  expect(segments.map(({ epoch }) => epoch)).toEqual([1, 2, 2]);
  const hostile = saved("hostile.replay", await clip(1, { seed: "\x1b[2J" }));
  expect(replay("info", hostile)).toMatch(/seed +\ufffd\[2J/);
});
