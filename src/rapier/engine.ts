import type * as Rapier3D from "@dimforge/rapier3d-deterministic-compat";
import { loadDigest } from "../base/digest.ts";
import { wrapClasses } from "./intercept.ts";

/** Inside this folder both builds go by the types of the 3D one. The 2D one ignores `z`. */
export type { Rapier3D as Rapier };
export type Module = typeof Rapier3D;

export const dimensionsOf = (rapier: Module): 2 | 3 => ("Vector3" in rapier ? 3 : 2);

const loads = new WeakMap<object, Promise<void>>();
const loaded = new WeakSet<object>();
/** Loads take turns, since each may stand in for `WebAssembly.instantiate`. */
let lastLoad: Promise<unknown> = Promise.resolve();

/**
 * Rapier's `init` takes no module, and compiles bytes of its own, which workerd forbids. So for as
 * long as it runs, those bytes are exchanged for `wasm`.
 */
async function initWith(rapier: Module, wasm: WebAssembly.Module): Promise<void> {
  const { instantiate } = WebAssembly;
  const glue = `./rapier_wasm${dimensionsOf(rapier)}d_bg.js`;
  WebAssembly.instantiate = (async (source: BufferSource, imports?: WebAssembly.Imports) =>
    imports?.[glue]
      ? { module: wasm, instance: await instantiate(wasm, imports) }
      : instantiate(source, imports)) as typeof instantiate;
  try {
    await rapier.init();
  } finally {
    WebAssembly.instantiate = instantiate;
  }
}

/** Loads each build once: two `init` calls at once make two memories, and lose the first's worlds. */
export function load(rapier: Module, wasm: WebAssembly.Module | undefined): Promise<void> {
  const { World } = rapier;
  let loading = loads.get(World);
  if (!loading) {
    loading = Promise.all([lastLoad, loadDigest()]).then(() =>
      wasm ? initWith(rapier, wasm) : rapier.init(),
    );
    loads.set(World, loading);
    lastLoad = loading.then(
      () => {
        wrapClasses(rapier);
        loaded.add(World);
      },
      () => loads.delete(World),
    );
  }
  return loading;
}

export const isLoaded = (rapier: Module): boolean => loaded.has(rapier.World);
