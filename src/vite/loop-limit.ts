// An endless loop would hang the worker, every page that predicts it, or Vite as it tries a save.
// In development each loop of the game and its server gets a time limit, and throws when that is up.
import { SourceMap, type SourceMapPayload } from "node:module";
import MagicString from "magic-string";
import type { Plugin } from "vite";
import { type Path, pathsOf } from "../bundlers/syntax.ts";
import { SCRIPT } from "../bundlers/transform.ts";

const LOOP = /^(For|ForIn|ForOf|While|DoWhile)Statement$/;
const FUNCTION = /Function|Method$/;
/** The clock is read once in this many turns, plus one. */
const TURN_MASK = 255;
/** The most that counts between two readings, since a debugger may have paused the loop. */
const MAX_GAP_MS = 500;
/** For a loop that was stopped before. A page tries its prediction again on every draw. */
const REPEAT_MS = 20;

/** Hoisted, so it can stand at the end of a module and move no line. */
const helper = (maxLoopMs: number): string => `
function __rollroomIsOverdue(run, loop) {
  const nowMs = globalThis.Date.now();
  run.ms += globalThis.Math.min(nowMs - (run.atMs ?? nowMs), ${MAX_GAP_MS});
  run.atMs = nowMs;
  const stopped = (__rollroomIsOverdue.stopped ??= []);
  return run.ms > (stopped[loop] ? ${REPEAT_MS} : ${maxLoopMs}) && (stopped[loop] = true);
}`;

export const loopAdvice = (maxLoopMs: number): string =>
  `If it only needs more than ${maxLoopMs} ms, raise "maxLoopMs" in rollroom() of Vite's config.`;

/** Those that never wait. One that does lets other code run, and may rightly go on for ever. */
function loopsIn(paths: readonly Path[]): Path[] {
  const waiting = new Set<Path>();
  for (const path of paths) {
    if (!/^(Await|Yield)Expression$/.test(path.node.type) && !Object(path.node).await) continue;
    for (let at: Path | undefined = path; at && !FUNCTION.test(at.node.type); at = at.parent) {
      waiting.add(at);
    }
  }
  return paths.filter((path) => LOOP.test(path.node.type) && !waiting.has(path));
}

/** `placeOf` names a line and column of `code` as the user wrote it. Both count from 1. */
export function limitLoops(
  code: string,
  maxLoopMs: number,
  placeOf: (line: number, column: number) => string,
): MagicString {
  const text = new MagicString(code);
  // Outer loops come first, so their braces open first.
  for (const [index, path] of loopsIn(pathsOf(code, "module.js")).entries()) {
    const { body, loc } = Object(path.node);
    let whole = path;
    while (whole.parent?.node.type === "LabeledStatement") whole = whole.parent;
    const [turns, run] = [`__rollroomTurns${index}`, `__rollroomRun${index}`];
    const place = placeOf(loc.start.line, loc.start.column + 1);
    const message = `The loop at ${place} seems endless, and was stopped. ${loopAdvice(maxLoopMs)}`;
    const isOverdue = `!(++${turns} & ${TURN_MASK}) && __rollroomIsOverdue(${run} ??= { ms: 0 }, ${index})`;
    text
      .appendRight(whole.node.start as number, `{ let ${turns} = 0, ${run}; `)
      .appendRight(body.start, `{ if (${isOverdue}) throw new Error(${JSON.stringify(message)}); `)
      .appendLeft(body.end, " }")
      .appendLeft(whole.node.end as number, " }");
  }
  return text.hasChanged() ? text.append(helper(maxLoopMs)) : text;
}

export function loopLimit(maxLoopMs: number, isLimited: (id: string) => boolean): Plugin {
  return {
    name: "rollroom:loop-limit",
    // After the compiler, whose errors then show the lines as they were written.
    enforce: "post",
    transform: {
      filter: { id: SCRIPT, code: /\b(for|while)\b/ },
      handler(code, id) {
        if (!isLimited(id)) return undefined;
        const map = new SourceMap(this.getCombinedSourcemap() as unknown as SourceMapPayload);
        const placeOf = (line: number, column: number): string => {
          const { lineNumber = line, columnNumber = column } = Object(map.findOrigin(line, column));
          return `${id}:${lineNumber}:${columnNumber}`;
        };
        try {
          const text = limitLoops(code, maxLoopMs, placeOf);
          return { code: text.toString(), map: text.generateMap({ hires: "boundary" }) };
        } catch (thrown) {
          // Vite parses the module next, and says where it is wrong.
          if (thrown instanceof SyntaxError) return undefined;
          throw thrown;
        }
      },
    },
  };
}
