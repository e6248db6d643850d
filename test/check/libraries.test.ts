// What `rollroom check` makes of packages, of modules' objects, and of levels and filters.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expect, test } from "vitest";
import { FORWARDING } from "../../src/cli/check/packages/import-order.ts";
import { run } from "../package/npm.ts";
import { gameSource, project, QUICK, reportsOn, rollroom } from "../support/cli.ts";
import { mapOf } from "../support/maps.ts";

const LIBRARIES = "test/check/fixtures/libraries";

const sound = expect.stringMatching(/No fault found/);
const failing = (pattern) => expect.stringMatching(new RegExp(`FAIL +${pattern.source}`, "s"));

test("each library in the manual's table has a game, which plays alike on Node and Bun", async () => {
  const [table] = /^\| library .*?\n\n/ms.exec(readFileSync("docs/determinism.md", "utf8"));
  const named = [...table.matchAll(/^\| `(.+?)`/gm)].map(
    ([, name]) => `${LIBRARIES}/${name.replace(/\.js$/, "")}.js`,
  );
  const games = readdirSync(LIBRARIES).filter((name) => !/^(common|package)\./.test(name));
  expect(named.toSorted()).toEqual(games.map((name) => `${LIBRARIES}/${name}`));
  for (const report of await reportsOn(named, ["--engines", "bun", "--frames", "100"])) {
    expect(report).toMatch(/ok +bun +every frame has the same hash\nNo fault found/);
  }
});

test("games that all runs agree on, and that would desync or leak, fail with the cause", async () => {
  const inStep = project({
    "game.js": gameSource({
      top: "const BAG = { items: [] };",
      step: "if (ctx.frame === 1) state.bag = BAG;\nconst holder = Object.values(state).at(-1);\nholder.items?.push(1);",
    }),
  });
  const names = ["module-array", "getter"];
  const files = names.map((name) => `test/check/fixtures/unsound/${name}.js`);
  expect(await reportsOn([...files, inStep])).toEqual([
    failing(/sync test .*changed EMPTY of .*module-array\.js.* state\.cells/),
    failing(/sync test .*state\.rich is a getter/),
    failing(/.*BAG/),
  ]);
});

test("a package that keeps Math passes where Rollroom loads first, or its plugin builds the page", async () => {
  const game = `import { sin } from "trig";\n${gameSource({ step: "state.n = sin(ctx.frame);" })}`;
  const GAME = 'import "./game.js";';
  const [HOST, BUN, CLIENT] = ["node", "bun", "client"].map((name) => `import "rollroom/${name}";`);
  const VITE = { "vite.config.js": 'import { rollroom } from "rollroom/vite";' };
  const projectWith = (files) =>
    project({
      "game.js": game,
      "package.json": "{}",
      "node_modules/trig/index.js": "export const { sin } = Math;",
      ...files,
    });
  const cases = [
    { "server.js": HOST + GAME, "page.js": CLIENT + GAME },
    { "server.js": HOST + GAME, "page.js": GAME + CLIENT, ...VITE },
    { "page.js": `import "rollroom/libraries"; ${GAME}` },
    { "server.js": HOST + GAME, "page.js": GAME + CLIENT },
    { "server.js": GAME + HOST, ...VITE },
    { "server.js": BUN + GAME },
    { "server.js": BUN + GAME, "bunfig.toml": readFileSync("starter/bun/bunfig.toml") },
    { "server.js": BUN + GAME, "node_modules/trig/package.json": '{ "type": "module" }' },
  ];
  expect(await reportsOn(cases.map(projectWith))).toEqual([
    sound,
    sound,
    sound,
    failing(/packages .*page\.js loads trig before Rollroom.*import "rollroom\/libraries"/),
    failing(/packages .*server\.js loads trig before Rollroom/),
    failing(/packages .*server\.js loads trig before Rollroom.*bunfig\.toml/),
    sound,
    sound,
  ]);
});

/** Prints what a package that keeps Math.random draws in game code, if it is imported after `top`. */
async function keptDrawAfter(top) {
  const script = `${top}
    const { random } = await import("data:text/javascript,export const { random } = Math");
    const { withGameMath } = await import("./dist/sim/math/scope.js");
    console.log(withGameMath(() => 7, random));`;
  return run(".", process.execPath, "--input-type=module", "--eval", script);
}

test("each entry point that check counts on does make such a package follow the game", async () => {
  const { exports } = JSON.parse(readFileSync("package.json", "utf8"));
  const names = Object.keys(exports)
    .map((path) => `rollroom${path.slice(1)}`)
    .filter((name) => FORWARDING.test(name));
  const draws = await Promise.all(names.map((name) => keptDrawAfter(`import "${name}";`)));
  expect(draws).toEqual(Array(9).fill("7"));
  expect(await keptDrawAfter("")).not.toBe("7");
});

test("a server may import a second game and its packages later", async () => {
  const first = `import "rollroom/node"; import "./test/check/fixtures/sound/cards.js";
    await new Promise((wake) => setTimeout(wake));`;
  expect(await keptDrawAfter(first)).toBe("7");
});

test("a level that differs by load or by engine fails, though no frame reads it", async () => {
  const withLevel = (source) =>
    project({
      "game.js": gameSource({ top: 'import { value } from "it";', more: "level: () => [value]" }),
      "node_modules/it/index.js": `export const value = ${source};`,
    });
  const files = ["Math.cos(1)", "!!globalThis.Bun"].map(withLevel);
  const env = { ...process.env, PATH: `${resolve("node_modules/.bin")}:${process.env.PATH}` };
  expect(await reportsOn(files, ["--engines", "bun", "--frames", "5"], { env })).toEqual([
    failing(/sync test .*two different levels/),
    failing(/bun +On bun, the same payload gives another level/),
  ]);
});

test("a payload comes from a file, a map in the state gets a warning, and the cost is shown", async () => {
  const inState = gameSource({}).replace("setup: () => ({", "setup: (ctx) => ({ map: ctx.payload,");
  const inLevel = gameSource({ more: "level: (payload) => payload.tiles" });
  const first = project({
    "state.js": inState,
    "level.js": inLevel,
    "map.ldtk": `\ufeff${JSON.stringify(mapOf(40_000), null, "\t").replaceAll("\n", "\r\n")}`,
  });
  const [level, map] = ["level.js", "map.ldtk"].map((name) => join(dirname(first), name));
  const cost = "cost +a frame takes [\\d.]+ ms of its 17 ms, and a rollback of 6 takes [\\d.]+ ms";
  expect(await reportsOn([first, level], [...QUICK, "--payload-file", map])).toEqual([
    expect.stringMatching(
      `warn +${cost}\n +state.map is \\d+ kB and did not change.*\n.*game.level`,
    ),
    expect.stringMatching(`ok +${cost}\n`),
  ]);
  const { code, output } = await rollroom(["check", level, ...QUICK]);
  expect([code, output]).toEqual([2, expect.stringMatching(/build its level.*--payload/)]);
});
