import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { fail } from "../../base/error.ts";

/** With links followed, as far as the path exists. */
function realPath(path: string): string {
  try {
    if (existsSync(path)) return realpathSync.native(path);
  } catch {
    // Deno may not let this process look there, and then it cannot serve from there either.
    return path;
  }
  return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
}

/** What starts with a dot is not served, and ".." leads outside. */
function isServed(root: string, folder: string): boolean {
  const path = relative(root, folder);
  return !isAbsolute(path) && !path.split(sep).some((name) => name.startsWith("."));
}

/** Stored rooms hold the keys to live seats. @throws `bad_option` */
export function requirePrivate(what: string, folder: string, publicDir: string | undefined): void {
  if (!publicDir) return;
  const [root, path] = [resolve(publicDir), resolve(folder)];
  if (!isServed(root, path) && !isServed(realPath(root), realPath(path))) return;
  fail(
    "bad_option",
    `${what} (${path}) is inside options.publicDir, so anyone could download the rooms and their seats' keys. Move it outside.`,
  );
}
