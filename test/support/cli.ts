import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { afterAll, expect } from "vitest";

const root = mkdtempSync(join(tmpdir(), "rollroom check é%20 "));
afterAll(() => rmSync(root, { recursive: true, force: true }));

/** Writes files into a new folder, and gives the path of the first. */
export function project(files) {
  const folder = mkdtempSync(join(root, "game-"));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return join(folder, Object.keys(files)[0]);
}

/** A game with `top` on line 2, `step` as the body of its step on line 6, and `more` on line 7. */
export const gameSource = ({ top = "", step = "", more = "" }) =>
  `import { custom, defineGame, input, math } from "rollroom";
${top}
export default defineGame({
  name: "case", version: 1, tickRate: 60, maxPlayers: 4, input: { x: input.axis() },
  setup: () => ({ n: 1, list: [3, 1, 2] }), step(state, ctx) {
${step}
}, ${more}
});
`;

export const run = (command, args, options = {}) =>
  new Promise((done) =>
    execFile(command, args, options, (error, out, err) =>
      done({ code: error?.code ?? 0, output: out + err }),
    ),
  );

/** Runs the built command. */
export const rollroom = (args, options = {}) =>
  run(process.execPath, [resolve("dist/cli/main.js"), ...args], options);

export const QUICK = ["--engines", "none", "--frames", "60"];

/** Checks many games in one run, since starting the command costs more than a small game does. */
export async function reportsOn(files, args = QUICK, options = {}) {
  const { output } = await rollroom(["check", ...files, ...args], options);
  const reports = output.split(/(?<=^(?:No fault found|Not sound)\.\n)/m);
  expect(reports, output).toHaveLength(files.length);
  return reports;
}
