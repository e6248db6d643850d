import { libraries, math } from "./scope.ts";

type Functions = Record<string, (...values: number[]) => number>;

let holds = 0;
let restore = (): void => {};

/** Each stands in for the engine's function, and in game code passes the call to the one swapped in. */
function install(): () => void {
  const global = Math as unknown as Functions;
  const restores = [...Object.keys(math), "random"].map((name) => {
    const native = global[name] as Functions[string];
    const forward: Functions[string] = (...values) =>
      (libraries.inGame ? (global[name] as Functions[string]) : native)(...values);
    global[name] = forward;
    return () => {
      if (global[name] === forward) global[name] = native;
    };
  });
  return () => {
    for (const one of restores) one();
  };
}

/** Keeps the forwarders in `Math` until the function that it returns is called. */
function hold(): () => void {
  if (!holds++) restore = install();
  return () => {
    if (!--holds) restore();
  };
}

/**
 * Until the next game is defined, and during every game's `load`, a module that keeps a function
 * of `Math` gets one that follows the swap. Then `Math` is the engine's own again.
 */
export function forwardMath(): void {
  const release = hold();
  const earlier = libraries.defined;
  libraries.hold = hold;
  libraries.defined = () => {
    earlier?.();
    libraries.defined = undefined;
    // Not at once, since the program may go on to import another game and its packages.
    void Promise.resolve().then(release);
  };
}
