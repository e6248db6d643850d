// Sees what packages do with `Math` while a game loads, whether or not a frame ever calls them.
import { existsSync, readFileSync } from "node:fs";
import { findSourceMap } from "node:module";
import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { SWAPPED } from "../../../sim/math/forwarders.ts";

export interface MathUse {
  readonly package: string;
  /** It does not say that it is an ES module. */
  readonly mayBeCommonJs: boolean;
  /** Such as `sin`. */
  readonly name: string;
  /** From the package's folder, with the line. */
  readonly place: string;
  /** `kept`: it holds the function. `called`: it got a rounded result, which it may have stored. */
  readonly how: "kept" | "called";
}

type Approximated = (...values: number[]) => number;

/** One expression that reads a function of `Math`. It gets a stand-in of its own. */
interface Site extends Omit<MathUse, "how"> {
  readonly standIn: WeakRef<Approximated>;
  isRounded: boolean;
}

function callerOf(callee: () => unknown): NodeJS.CallSite | undefined {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const holder: { stack?: NodeJS.CallSite[] } = {};
  Object.assign(Error, { prepareStackTrace: (_: Error, sites: unknown) => sites });
  Error.stackTraceLimit = 1;
  Error.captureStackTrace(holder, callee);
  const caller = holder.stack?.[0];
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return caller;
}

/** Nothing for Rollroom's own code, which is not in the bundle, or for the project's. */
function packageAt(caller: NodeJS.CallSite): Omit<MathUse, "name" | "how"> | undefined {
  const file = caller.getFileName() ?? "";
  if (!file.endsWith("/game.mjs")) return undefined;
  const [line, column] = [caller.getLineNumber() ?? 1, caller.getColumnNumber() ?? 1];
  const entry = findSourceMap(file)?.findEntry(line - 1, column - 1);
  if (!(entry && "originalSource" in entry)) return undefined;
  const found = /.*node_modules\/((?:@[^/]+\/)?[^/]+)\/(.*)/.exec(entry.originalSource);
  if (!found) return undefined;
  const [whole, name = "", path = ""] = found;
  const manifest = new URL(`${whole.slice(0, -path.length)}package.json`, file);
  const isModule =
    existsSync(manifest) && /"type":\s*"module"/.test(readFileSync(manifest, "utf8"));
  return { package: name, mayBeCommonJs: !isModule, place: `${path}:${entry.originalLine + 1}` };
}

/** A package that only tests for a function, or calls it, leaves its stand-in to the collector. */
async function collectGarbage(): Promise<void> {
  await setImmediate();
  setFlagsFromString("--expose-gc");
  runInNewContext("gc")();
}

/** Runs `load`, and gives its result with what the packages did meanwhile. */
export async function watchMathUse<T>(load: () => Promise<T>): Promise<[T, MathUse[]]> {
  const sites: Site[] = [];
  const standIns = new Map<string, Approximated | undefined>();

  function standInFor(caller: NodeJS.CallSite, name: string, real: Approximated) {
    const where = packageAt(caller);
    if (!where) return undefined;
    const standIn: Approximated = (...values) => {
      const result = real(...values);
      site.isRounded ||= isWatching && name !== "random" && !Object.is(Math.fround(result), result);
      return result;
    };
    const site: Site = { ...where, name, standIn: new WeakRef(standIn), isRounded: false };
    sites.push(site);
    return standIn;
  }

  let isWatching = true;
  const restores = SWAPPED.map((name) => {
    const descriptor = Object.getOwnPropertyDescriptor(Math, name) as PropertyDescriptor;
    let current: Approximated = descriptor.value;
    const get = (): Approximated => {
      const caller = callerOf(get);
      if (!caller) return current;
      const key = `${caller.getFileName()} ${caller.getPosition()} ${name}`;
      if (!standIns.has(key)) standIns.set(key, standInFor(caller, name, current));
      return standIns.get(key) ?? current;
    };
    const set = (value: Approximated): void => {
      current = value;
    };
    Object.defineProperty(Math, name, { configurable: true, get, set });
    return () => Object.defineProperty(Math, name, { ...descriptor, value: current });
  });
  const loaded = await load().finally(() => {
    isWatching = false;
    for (const restore of restores) restore();
  });
  standIns.clear();
  if (sites.length) await collectGarbage();
  const uses = sites.flatMap(({ standIn, isRounded, ...use }): MathUse[] => [
    ...(standIn.deref() ? [{ ...use, how: "kept" } as const] : []),
    ...(isRounded ? [{ ...use, how: "called" } as const] : []),
  ]);
  return [loaded, uses];
}
