import { chmodSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { MARK } from "../../src/cli/engines/answer.ts";
import { gameSource, project, rollroom } from "../support/cli.ts";
import { RUNTIMES } from "../support/processes.ts";

const SOUND = "test/check/fixtures/sound";
const QUICK = ["--engines", "none", "--frames", "100"];

const check = (parts, args = QUICK, files = {}) =>
  rollroom(["check", project({ "game.ts": gameSource(parts), ...files }), ...args]);

/** The source of a package is not read, so only running it can show its faults. */
const withPackage = (source, args = QUICK) =>
  check({ top: 'import { next } from "helper";', step: "state.n = next(ctx.frame);" }, args, {
    "node_modules/helper/index.js": source,
  });

test("sound games in several styles pass", async () => {
  const games = readdirSync(SOUND).map(
    (name) => `${SOUND}/${name}${name.includes(".") ? "" : "/game.ts"}`,
  );
  const { code, output } = await rollroom(["check", ...games, ...QUICK]);
  expect(output.match(/No fault found/g), output).toHaveLength(games.length);
  expect(output).not.toContain("came in");
  expect(code).toBe(0);
});

test("a game that loads Wasm agrees on each engine, and each is named", async () => {
  const args = ["--frames", "100", "--engines", " Node, bun,deno ,workerd"];
  const { code, output } = await rollroom(["check", "test/check/fixtures/wasm-game.js", ...args]);
  const agreed = [...output.matchAll(/ok +(\w+) +every frame/g)].map(([, name]) => name);
  expect([code, agreed]).toEqual([0, ["node", "bun", "deno", "workerd"]]);
});

test("a fault in the source is shown with its place, its line and a fix", async () => {
  const { code, output } = await check({ step: "  state.n = Date.now();" });
  expect(output).toMatch(/game\.ts:6:13 \[clock\].*\n +> state.n = Date.now\(\);\n +Fix: Count/);
  expect(code).toBe(1);
});

test.each([
  ["a counter", "let n = 0; export const next = () => n++;", "restored from a snapshot"],
  ["a random constant", "const n = Math.random(); export const next = () => n;", "freshly loaded"],
  ["a table", "const T = [1, 2].map(Math.cos); export const next = (i) => T[i % 2];", "freshly"],
  ["the first frame seen", "let first; export const next = (i) => (first ??= i);", "joined late"],
])("%s in a package is caught without a second engine", async (_, source, run) => {
  const { code, output } = await withPackage(source);
  expect(output).toMatch(new RegExp(`FAIL +sync test .*${run}.*\\n +state\\.n: `));
  expect(code).toBe(1);
});

test.each([
  ["bun", "let n = 0; return [1, 2, 3, 4, 5, 6, 7].sort(() => Math.random() - 0.5).join();"],
  ["workerd", "let sum = ''; for (let k = 1; k < 50; k++) sum += (i / k) ** 1.37; return sum;"],
  ["node", "return new Date(i).getHours();"],
])("%s shows a fault that only a second engine can: %s", async (engine, body) => {
  const args = ["--engines", engine, "--frames", "50"];
  const { code, output } = await withPackage(`export function next(i) { ${body} }`, args);
  expect(output).toMatch(
    new RegExp(`FAIL +${engine} +On frame \\d+.*\\n +state\\.n.* on ${engine}`),
  );
  expect(code).toBe(1);
});

test("an engine that was asked for and cannot load the game is no pass", async () => {
  const source =
    'export const next = new Function("i", "return i"); if (globalThis.Bun) throw "no";';
  const { code, output } = await withPackage(source, ["--engines", "bun", "--frames", "5"]);
  expect([code, output]).toEqual([2, expect.stringMatching(/skip +bun +not compared/)]);
});

/** Runs the check with the engines that it finds: Node, and a Bun that is this shell script. */
function withBun(script, source = "export const next = (i) => i;", timeout = "60") {
  const file = project({
    "game.ts": gameSource({ top: 'import { next } from "helper";', step: "state.n = next(1);" }),
    "node_modules/helper/index.js": source,
    "node_modules/.bin/bun": `#!/bin/sh\n${script}`,
  });
  chmodSync(join(dirname(file), "node_modules/.bin/bun"), 0o755);
  return rollroom(["check", file, "--frames", "5", "--timeout", timeout], { env: {} });
}
const REAL_BUN = `exec "${RUNTIMES.bun[0]}" "$@"`;
const onBun = (code) => `export function next(i) { if (globalThis.Bun) { ${code} } return i; }`;

test.each([
  ["hangs in a frame", "it gave no answer in 2 s", REAL_BUN, onBun("for (;;);"), "2"],
  ["exits in a frame", "it ended with code 3", REAL_BUN, onBun("process.exit(3);")],
  ["is killed", "it ended with SIGKILL", "kill -KILL $$"],
  ["ends without a word", "it ended with code 0", "exit 0"],
  ["garbles its answer", "its answer is not JSON", `echo '${MARK}{"val'`],
  ["answers nothing", "its answer is not a verdict", `echo '${MARK}{}'`],
  ["answers nonsense", "its answer is not a verdict", `echo '${MARK}{"value":{"match":9}}'`],
])("an engine that %s is no pass, though nobody asked for it", async (_, why, ...engine) => {
  const { code, output } = await withBun(...engine);
  expect(output).toContain(`FAIL  bun        not compared: ${why}`);
  expect(code).toBe(2);
});

test.each([
  ["does not start", "echo 'error: no such flag' >&2; exit 1"],
  [
    "cannot load the game",
    REAL_BUN,
    'export const next = (i) => i; if (globalThis.Bun) throw "no";',
  ],
])("an engine that %s is skipped, if nobody asked for it", async (_, ...engine) => {
  const { code, output } = await withBun(...engine);
  expect([code, output]).toEqual([0, expect.stringMatching(/skip +bun +not compared/)]);
});

test("in state mode, what differs only between engines is no fault, and a clock still is", async () => {
  const inStateMode = (step) => {
    const file = project({
      "game.ts": `import { stateMode as hidden } from "rollroom/state-mode";
import rules from "./rules.ts";
export default hidden(rules, { visibleTo: (state) => state });`,
      "rules.ts": gameSource({ top: "const { sin } = Math;", step }),
    });
    return rollroom(["check", file, "--frames", "50"]);
  };
  expect(await inStateMode("state.n = sin(ctx.frame) + 3 ** ctx.dt;")).toEqual({
    code: 0,
    output: expect.stringContaining("in state mode, engines need not agree"),
  });
  expect(await inStateMode("state.n = sin(Date.now());")).toEqual({
    code: 1,
    output: expect.stringMatching(/\[clock\].*in state mode.*\[math-at-load\] may then pass/s),
  });
});

test.each([
  ["a variable", "const stateMode = 3;", "state.n = stateMode ** ctx.dt;"],
  [
    "an import that the game does not go through",
    'import { stateMode } from "rollroom/state-mode"; export const wrap = [stateMode];',
    "state.n = 3 ** ctx.dt;",
  ],
])("the name stateMode excuses no fault: %s", async (_, top, step) => {
  expect(await check({ top, step })).toEqual({
    code: 1,
    output: expect.stringContaining("[power]"),
  });
});

test("a game that reaches outside is not loaded to learn its mode", async () => {
  const { output } = await check({ top: "process.exit(7);", step: "state.n = 3 ** ctx.dt;" });
  expect(output).toMatch(/\[host\].*\[power\]/s);
});

test("a field that a serializer forgot is named", async () => {
  const store =
    "custom({ create: () => ({ n: 1, list: [] }), serialize(s, it) { it.list = s.array(it.list, s.u8); } })";
  const { code, output } = await check({ step: "state.n++;", more: `store: ${store}` });
  expect([code, output]).toEqual([1, expect.stringContaining("state.n: 3 without stopping, 2")]);
});

test.each([
  [{ step: "if (ctx.frame === 9) state.no.x++;" }, /On frame 9 .* threw: .*game\.ts:6\)/],
  [{ step: "state.n +=;" }, /does not compile.*\n.*game\.ts:6:11/],
  [{ top: 'import "./gone.ts";' }, /Could not resolve ".\/gone.ts"/],
  [{ top: 'throw new Error("oops");' }, /threw as it loaded .*game\.ts:2\): oops/],
  [{ more: 'load: () => Promise.reject(new Error("no file"))' }, /did not load: no file/],
])("a broken game is told where: %j", async (parts, message) => {
  expect(await check(parts)).toEqual({ code: 1, output: expect.stringMatching(message) });
});

test("an endless loop is stopped", async () => {
  const { code, output } = await check({ step: "while (ctx.frame);" }, [
    ...QUICK,
    "--timeout",
    "2",
  ]);
  expect([code, output]).toEqual([1, expect.stringContaining("the game hung")]);
});

test("the options' data reaches the game", async () => {
  const parts = {
    step: 'if (ctx.payload.map !== "ice" || ctx.players.some(({ data }) => !data.name)) throw 1;',
    more: "commands: { go: (it) => it }, onCommand(_, __, { data }) { if (data === 7) throw 'seven'; }",
  };
  const data = ["--payload", '{"map":"ice"}', "--player-data", '{"name":"A"}', "--command", "go=1"];
  expect((await check(parts, [...QUICK, ...data])).code).toBe(0);
  const { output } = await check(parts, [...QUICK, ...data, "--command", "go=7"]);
  expect(output).toContain("the game threw: seven");
});

test.each([
  [["--frames", "ten"], "--frames must be a whole number"],
  [["--players", "5"], "maxPlayers, 4"],
  [["--payload", "{a:1}"], "--payload is not JSON"],
  [["--command", "go"], "takes NAME=JSON"],
  [["--engines", "safari"], 'no engine "safari"'],
  [["missing.ts"], "There is no file at missing.ts"],
])("%j is refused, with exit code 2", async (args, text) => {
  expect(await check({}, args)).toEqual({ code: 2, output: expect.stringContaining(text) });
});

test("with no arguments it finds the game, uses the engines that it finds, and names the others", async () => {
  const file = project({ "game.js": gameSource({}) });
  const { code, output } = await rollroom(["check"], { cwd: dirname(file), env: {} });
  expect(output).toMatch(/ok +node +every frame[\s\S]*not found: bun, deno, workerd/);
  expect(code).toBe(0);
});

test("given a server's file, it points to the game's", async () => {
  const file = project({
    "worker.ts": `import { createWorker } from "rollroom/cloudflare";
import game from "./game.ts";
export const { app } = createWorker(game);`,
    "game.ts": gameSource({}),
  });
  const { output } = await rollroom(["check", file, ...QUICK]);
  expect(output).toContain("check the file that calls defineGame");
});

test("a step that returns a new state is pointed out", async () => {
  const { output } = await check({ step: "return { ...state, n: state.n + 1 };" });
  expect(output).toContain("step returned a new state");
  expect((await check({ step: "return state;" })).output).not.toContain("step returned");
});
