import { entriesOf, Reachable } from "../../testing/sync/reachable.ts";
import type { Watcher } from "../../testing/sync/watcher.ts";
import type { Variable } from "../load-game.ts";

function contentsOf(object: object): ArrayLike<unknown> {
  if (!ArrayBuffer.isView(object)) return entriesOf(object).flat();
  return new Uint8Array(object.buffer, object.byteOffset, object.byteLength).slice();
}

function hasChanged(object: object, before: ArrayLike<unknown>): boolean {
  const now = contentsOf(object);
  return (
    now.length !== before.length || Array.from(now).some((item, i) => !Object.is(item, before[i]))
  );
}

/**
 * Names an object that belongs to a module, was put in the state, and has changed. Objects that stay
 * out of the state are left alone: a library's scratch space does no harm.
 */
export function watchModuleObjects(variables: readonly Variable[]): () => Watcher {
  const owned = new Reachable(variables.map(({ name, value }) => [name, value]));
  const loaded = new Map(owned.objects.map((object) => [object, contentsOf(object)]));
  return () => {
    /** Those that were in the state when it was last seen, with their paths there. */
    let shared = new Map<object, () => string>();
    let fault: string | undefined;

    function look(state: unknown): void {
      const inState = new Reachable([["state", state]]);
      const found = inState.objects.filter((object) => owned.has(object));
      const now = new Map(found.map((object) => [object, () => inState.pathOf(object)]));
      for (const [object, path] of [...now, ...shared]) {
        if (fault || !hasChanged(object, loaded.get(object) ?? [])) continue;
        const name = owned.pathOf(object);
        const { file } = variables.find((it) => it.name === /^[\w$]+/.exec(name)?.[0]) ?? {};
        fault = `the game changed ${name} of ${file}, which it had put in the state as ${path()}.
All rooms of a process share that object. Put a copy in the state, such as structuredClone(${name}).`;
      }
      shared = now;
    }
    return {
      setUp: look,
      frame({ simulation }) {
        look(simulation.state);
        return fault;
      },
    };
  };
}
