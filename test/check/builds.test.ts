// What `rollroom check` makes of a project's bundlers.
import { expect, test } from "vitest";
import { gameSource, project, reportsOn } from "../support/cli.ts";

const VITE = 'import { rollroom } from "rollroom/vite"; export default { plugins: [rollroom()] };';
const POWER = "state.n = Math.pow(ctx.frame, 1.6);";
const SINE = "state.n = Math.sin(0.75);";
const scripts = (build) => ({ "package.json": JSON.stringify({ scripts: { build } }, null, 2) });

const CASES = [
  [
    POWER,
    scripts("tsc && vite build"),
    /FAIL +build +Vite.*game.js:6:11 \[build\].*rollroom\/vite.*math\.pow/s,
  ],
  [POWER, { "vite.config.ts": `// ${VITE}` }, /FAIL +build +Vite/],
  [POWER, { "vite.config.ts": VITE }, /ok +build +Vite .* has Rollroom's plugin/],
  [
    POWER,
    { "vite.config.ts": 'export { default } from "./shared";', "shared.ts": VITE },
    /ok +build/,
  ],
  [POWER, { ...scripts("vite build -c web/vite.js"), "web/vite.js": VITE }, /ok +build/],
  [`${POWER} // rollroom-ignore: no page runs it`, scripts("vite build"), /ok +build/],
  [SINE, scripts("vite build"), /ok +build +Vite .* changes nothing/],
  [SINE, scripts("next build"), /FAIL +build +Next.js.*exactMath\.next/s],
  [SINE, { "next.config.ts": "export default exactMath.next({});" }, /ok +build +Next.js/],
  [SINE, scripts("parcel build index.html"), /FAIL +build +Parcel.*\.parcelrc/s],
  ["state.n = math.sin(0.75) + Math.pow(state.n, 2) % 1;", scripts("next build"), /ok +build/],
  ["state.n = Math.random();", scripts("vite build"), /FAIL +build.*ctx\.random/s],
  ["state.n = drag(ctx.frame);", scripts("vite build"), /FAIL +build.*drag.index\.js:1:/s],
  [POWER, scripts("vitest"), /source +1 file\n +ok +sync test/],
];

test("a line that the project's bundler would change fails, unless the bundler has the plugin", async () => {
  const games = CASES.map(([step, files]) =>
    project({
      "game.js": gameSource({ top: 'import { drag } from "drag";', step }),
      "package.json": "{}",
      "node_modules/drag/index.js": "export const drag = (x) => Math.pow(x, 1.6);",
      ...files,
    }),
  );
  expect(await reportsOn(games, ["--engines", "none", "--frames", "5"])).toEqual(
    CASES.map(([, , report]) => expect.stringMatching(report)),
  );
});
