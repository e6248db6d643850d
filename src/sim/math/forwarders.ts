import { type MarkedMath, math } from "./scope.ts";

type Functions = Record<string, (...values: number[]) => number>;

/** The functions of `Math` that game code gets other versions of. */
export const SWAPPED: readonly string[] = [...Object.keys(math), "random"];

let holds = 0;
let restore = (): void => {};
const untilDefined: (() => void)[] = [];

/** Each stands in for the engine's function, and in game code passes the call to the one swapped in. */
function install(): () => void {
  const global = Math as unknown as Functions;
  const restores = SWAPPED.map((name) => {
    const native = global[name] as Functions[string];
    const forward: Functions[string] = (...values) =>
      ((Math as MarkedMath).rollroom ? (global[name] as Functions[string]) : native)(...values);
    global[name] = Object.defineProperty(forward, "length", { value: native.length });
    return () => {
      if (global[name] === forward) global[name] = native;
    };
  });
  return () => {
    for (const one of restores) one();
  };
}

/** Keeps the forwarders in `Math` until the function that it returns is called. */
export function holdForwarders(): () => void {
  if (!holds++) restore = install();
  return () => {
    if (!--holds) restore();
  };
}

/**
 * Until the next game is defined, a module that keeps a function of `Math` gets one that follows
 * the swap. Then `Math` is the engine's own again.
 */
export function forwardMath(): void {
  // So that the swap adds no key that a loop over `Math` would meet.
  Object.defineProperty(Math, "rollroom", { writable: true, configurable: true });
  untilDefined.push(holdForwarders());
}

export function gameDefined(): void {
  // Not at once, since the program may go on to import another game and its packages.
  for (const release of untilDefined.splice(0)) void Promise.resolve().then(release);
}
