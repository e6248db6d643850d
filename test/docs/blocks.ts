// The code blocks of the manual, as files.
//
// - A block that starts with a name, such as `// game.ts`, is a whole file, which the page's other
//   blocks can import. A page with no game.ts gets the one in preludes/.
// - Any other block is a fragment. What it uses and does not declare comes from preludes/PAGE.ts,
//   or else from preludes/common.ts.
// - What follows `// In defineGame:` is fields of a game.
import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";

export const PAGES = [
  "README.md",
  ...readdirSync("docs", { recursive: true }).map((name) => `docs/${name}`),
  ...readdirSync("examples").map((name) => `examples/${name}/README.md`),
].filter((path) => path.endsWith(".md") && existsSync(path));

const FENCE = /^ *(`{3,}|~{3,})(.*)\n([\s\S]*?)^ *\1$/gm;
const NAME = /^ ?(?:\/\/|<!--) ([\w./-]+\.\w+)(?: -->)?\n/;

export function blocksOf(page) {
  const text = readFileSync(page, "utf8").replaceAll("\r\n", "\n");
  return [...text.matchAll(FENCE)].map(({ 2: language, 3: code, index }) => {
    const before = text.slice(0, index);
    const section = [...before.matchAll(/^## (.*)/gm)].at(-1)?.[1];
    const line = before.split("\n").length + 1;
    return { page, line, section, language: language.trim(), name: NAME.exec(code)?.[1], code };
  });
}

export const isScript = ({ language }) => /^[jt]sx?$/.test(language);

export function writeFiles(folder, files) {
  for (const [path, text] of files) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

/** Compiles all in a folder with the starter's settings, and gives the errors. */
export function compile(folder, options = {}) {
  const compilerOptions = { allowJs: true, checkJs: true, moduleDetection: "force", ...options };
  const config = {
    extends: resolve("starter/common/tsconfig.json"),
    compilerOptions,
    include: ["."],
  };
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify(config));
  const args = ["node_modules/typescript/bin/tsc", "-p", folder];
  return new Promise((done) =>
    execFile(process.execPath, args, (error, out) => done(error ? out || error.message : "")),
  );
}
