import { existsSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { blocksOf, isScript } from "./blocks.ts";

const prelude = (name) => readFileSync(`test/docs/preludes/${name}.ts`, "utf8");
const wordsIn = (code) => new Set(code.replace(/\/\/ .*|"[^"\n]*"/g, "").match(/[\w$]+/g));
const found = (code, pattern) => wordsIn(code.match(pattern)?.join(" ") ?? "");

const DECLARATION =
  /^import [^;]*? from|^(export )?(declare )?(async )?(const|let|function|class|interface|type) (\w+|[{[][^=]*)/gm;
const EXPORT =
  /(?<=^export (declare )?(const|function|class|interface|type) )\w+|(?<=^export )\{[^}]*/gm;
const ONLY_DECLARED = /(?<=^export declare \w+ )\w+/gm;

function asFragment(code, preludes) {
  const whole = code.replace(
    /\/\/ In defineGame:\s([\s\S]*)/,
    "export default defineGame({ ...someGame,\n$1});",
  );
  const [offered, declared] = [found(preludes, EXPORT), found(whole, DECLARATION)];
  const names = [...wordsIn(whole)].filter((it) => offered.has(it) && !declared.has(it));
  const lacking = found(preludes, ONLY_DECLARED);
  return {
    code: `import { ${names} } from "./prelude.ts";${whole}`,
    isWhole: !names.some((it) => lacking.has(it)),
  };
}

/** A page's files, with their code on the lines that it has in the page, and its scripts. */
export function layOut(page) {
  const slug = basename(page, ".md");
  const own = existsSync(`test/docs/preludes/${slug}.ts`) ? prelude(slug) : "";
  const files = new Map([
    ["game.ts", prelude("game")],
    ["common.ts", prelude("common")],
    ["prelude.ts", `${own}\nexport * from "./common.ts";`],
  ]);
  const scripts = [];
  for (const block of blocksOf(page).filter(isScript)) {
    const file = block.name ?? `fragment-${block.line}.${block.language}`;
    if (scripts.some((it) => it.file === file)) throw new Error(`${page} has ${file} twice.`);
    const { code, isWhole = true } = block.name
      ? block
      : asFragment(block.code, own + prelude("common"));
    files.set(file, "\n".repeat(block.line - 1) + code);
    scripts.push({ ...block, file, isWhole });
  }
  return { files, scripts };
}
