import { blocksOf } from "./blocks.ts";

/** Its first line names the file, and `// ...` parts its hunks. */
function patched(source, { code, line }) {
  let text = `\n${source}`;
  for (const hunk of code.replace(/.*\n/, "").split(" // ...\n")) {
    const without = (mark) => `\n${hunk.replace(mark, "").replace(/^./gm, "")}`;
    const parts = text.split(without(/^\+.*\n/gm));
    if (parts.length !== 2) throw new Error(`The diff on line ${line} does not fit:\n${hunk}`);
    text = parts.join(without(/^-.*\n/gm));
  }
  return text.slice(1);
}

/** Does as the tutorial says. Gives the files as they are after each section that changes any. */
export function followTutorial(starter) {
  const files = new Map(starter);
  const steps = new Map();
  for (const block of blocksOf("docs/tutorial.md").filter(({ name }) => name)) {
    const { name, language, code, section } = block;
    files.set(name, language === "diff" ? patched(files.get(name), block) : code);
    steps.set(section, new Map(files));
  }
  return steps;
}
