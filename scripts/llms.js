// The package's llms.txt: an index of the manual for language models.
import { readFileSync } from "node:fs";

/** A page's title, and its first paragraph as one line without links. */
function opening(path) {
  const [title, paragraph] = readFileSync(path, "utf8").split(/\r?\n\r?\n/);
  const summary = paragraph.replace(/\s+/g, " ").replace(/\[([^\]]*)\]\([^)]*\)/g, "$1");
  return { title: title.replace("# ", ""), summary };
}

/** Lists the pages in the order of the README's table. */
export function llmsText() {
  const rows = readFileSync("README.md", "utf8").matchAll(/^\| \[[^\]]+\]\(([^)]+\.md)\)/gm);
  const entries = [...rows].map(([, path]) => {
    const { title, summary } = opening(path);
    return `- [${title}](${path}): ${summary}`;
  });
  const { title, summary } = opening("README.md");
  const note = "Paths are relative to this file, and the types are in `dist`.";
  return `${[`# ${title}`, `> ${summary}`, note, "## Docs", entries.join("\n")].join("\n\n")}\n`;
}
