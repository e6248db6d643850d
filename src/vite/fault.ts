// Errors in the form that Vite's overlay shows.
import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { unescape as unescapeUrl } from "node:querystring";
import { fileURLToPath } from "node:url";
import { stripVTControlCharacters as plain } from "node:util";
import type { ErrorPayload } from "vite";
import { messageOf } from "../base/error.ts";

export type Fault = ErrorPayload["err"];
type Place = { file: string; line: number; column: number };

/** A path or a file URL with its line and column, as stacks and compilers print them. */
const PLACE = /((?:file:\/\/|\b[a-z]:)?[/\\][^\n:]+):(\d+):(\d+)/gi;
/** What Vite's runner puts before the name of each import. */
const RENAMED_IMPORT = /__vite_ssr_import_\d+__\./g;
const CONTEXT_LINES = 2;

/** A project may link to a checkout, whose files are then outside node_modules. */
const OWN_FILES = fileURLToPath(new URL("..", import.meta.url));

export const isUsers = (file: string): boolean =>
  !file.includes("node_modules") && !resolve(file).startsWith(OWN_FILES) && existsSync(file);

function firstPlaceIn(text: string): Place | undefined {
  return [...text.matchAll(PLACE)]
    .flatMap(([, path = "", line, column]) =>
      // Vite's runner writes a path's spaces as a URL does.
      (path.startsWith("file:") ? [fileURLToPath(path)] : [path, unescapeUrl(path)]).map(
        (file) => ({ file, line: Number(line), column: Number(column) }),
      ),
    )
    .find(({ file }) => isUsers(file));
}

/** No line begins with a space, since the overlay would trim the first. */
function linesAround({ file, line }: Place): string {
  return readFileSync(file, "utf8")
    .split(/\r?\n/)
    .map((text, index) => `${`${index + 1}`.padEnd(4)}${index + 1 === line ? ">" : "|"} ${text}`)
    .slice(Math.max(0, line - 1 - CONTEXT_LINES), line + CONTEXT_LINES)
    .join("\n");
}

/** Points at the place that a compiler named, or else at the first of the user's in the stack. */
export function faultOf(thrown: unknown): Fault {
  const { stack = "", loc: named, id, frame } = Object(thrown) as Partial<Fault>;
  const message = plain(messageOf(thrown)).replace(RENAMED_IMPORT, "");
  // A compiler's stack is its own, and its message or its frame has the lines already.
  if (id) return { message, stack: "", id, loc: named, frame: frame && plain(frame) };
  const frames = plain(stack).split("\n");
  const own = frames.filter(firstPlaceIn).join("\n");
  const loc = firstPlaceIn(own || message);
  return { message, stack: own, ...(loc && { loc, frame: linesAround(loc) }) };
}
