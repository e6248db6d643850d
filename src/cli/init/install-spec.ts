import { readFileSync } from "node:fs";
import { join, resolve, sep } from "node:path";

function readJson(...path: string[]): ReturnType<typeof JSON.parse> {
  try {
    return JSON.parse(readFileSync(join(...path), "utf8"));
  } catch {
    return undefined;
  }
}

/** How another project can depend on the copy of Rollroom in `root`: by what that came from. */
export function installSpecOf(root: string, version: string): string {
  const at = root.indexOf(`${sep}node_modules${sep}`);
  if (at < 0) return `file:${resolve(root)}`;
  const project = root.slice(0, at + 1);
  const manifest = readJson(project, "package.json");
  // npm records the very commit, also for npx. Other managers leave only what was asked for.
  const lock = readJson(project, "node_modules", ".package-lock.json");
  const spec: string =
    lock?.packages?.["node_modules/rollroom"]?.resolved ??
    manifest?.dependencies?.rollroom ??
    manifest?.devDependencies?.rollroom ??
    `file:${root}`;
  if (/^https?:.*\/rollroom\/-\/rollroom-/.test(spec)) return `^${version}`;
  const isPath = /^(file:|\.|\/|[a-z]:\\)/i.test(spec);
  return isPath ? `file:${resolve(project, spec.replace(/^file:/, ""))}` : spec;
}
