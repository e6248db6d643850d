// What `rollroom check` makes of packages, of modules' objects, and of levels and filters.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expect, test } from "vitest";
import { gameSource, project, rollroom } from "../support/cli.ts";
import { mapOf } from "../support/maps.ts";

const LIBRARIES = "test/check/fixtures/libraries";
const QUICK = ["--engines", "none", "--frames", "60"];
const IMPORT = 'import "rollroom/libraries";\n';

/** One run for many games, since starting the command costs more than a small game does. */
async function reportsOn(files, args = QUICK, options = {}) {
  const { output } = await rollroom(["check", ...files, ...args], options);
  const reports = output.split(/(?<=^(?:No fault found|Not sound)\.\n)/m);
  expect(reports, output).toHaveLength(files.length);
  return reports;
}
const sound = expect.stringMatching(/No fault found/);
const failing = (pattern) => expect.stringMatching(new RegExp(`FAIL +${pattern.source}`, "s"));

test("each library in the manual's table has a game, which plays alike on Node and Bun", async () => {
  const table = readFileSync("docs/libraries.md", "utf8");
  const named = [...table.matchAll(/^\| \[.+?\]\(\.\.\/(.+?)\)/gm)].map(([, path]) => path);
  const games = readdirSync(LIBRARIES).filter((name) => !/^(common|package)\./.test(name));
  expect(named.toSorted()).toEqual(games.map((name) => `${LIBRARIES}/${name}`));
  for (const report of await reportsOn(named, ["--engines", "bun", "--frames", "100"])) {
    expect(report).toMatch(/ok +bun +every frame has the same hash\nNo fault found/);
  }
});

test("games that all runs agree on, and that would desync or leak, fail with the cause", async () => {
  const planck = project({
    "game.js": `import { World } from ${JSON.stringify(resolve("node_modules/planck"))};
      ${gameSource({ step: "if (ctx.frame < 0) new World();" })}`,
  });
  const inStep = project({
    "game.js": gameSource({
      top: "const BAG = { items: [] };",
      step: "if (ctx.frame === 1) state.bag = BAG;\nconst holder = Object.values(state).at(-1);\nholder.items?.push(1);",
    }),
  });
  const names = ["library-random", "module-array", "getter"];
  const files = names.map((name) => `test/check/fixtures/unsound/${name}.js`);
  expect(await reportsOn([...files, planck, inStep])).toEqual([
    failing(/packages +lodash-es keeps the engine's Math\.random.*import "rollroom\/libraries"/),
    failing(/sync test .*changed EMPTY of .*module-array\.js.* state\.cells/),
    failing(/sync test .*state\.rich is a getter/),
    failing(/packages +planck keeps the engine's .*Math\.sin/),
    failing(/.*BAG/),
  ]);
});

test("rollroom/libraries must come before a package, in the page too", async () => {
  const game = gameSource({
    top: 'import { sin } from "trig";',
    step: "state.n = sin(ctx.frame);",
  });
  const withPage = (page) =>
    project({
      "game.js": IMPORT + game,
      "page.js": `${page}import { sin } from "trig"; import game from "./game.js"; sin(game);`,
      "package.json": "{}",
      "node_modules/trig/index.js": "export const { sin } = Math;",
    });
  expect(await reportsOn([withPage(IMPORT), withPage("")])).toEqual([
    sound,
    failing(/packages .*page\.js loads trig before rollroom\/libraries/),
  ]);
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
