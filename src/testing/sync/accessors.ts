import { Reachable } from "./reachable.ts";
import type { Watcher } from "./watcher.ts";

function accessorsIn(state: unknown): string[] {
  const reached = new Reachable([["state", state]]);
  return reached.objects.flatMap((object) =>
    ArrayBuffer.isView(object) || Array.isArray(object)
      ? []
      : Object.entries(Object.getOwnPropertyDescriptors(object))
          .filter(([, property]) => !("value" in property))
          .map(([key]) => `${reached.pathOf(object)}.${key}`),
  );
}

/**
 * Finds a getter that `setup` returns and the first copy turns into a constant. One that a frame
 * adds needs no watcher, since the next snapshot refuses it.
 */
export function watchAccessors(): Watcher {
  let returned: string[] = [];
  return {
    setUp(state) {
      returned = accessorsIn(state);
    },
    frame({ simulation: { frame, state } }) {
      if (frame || !returned.length) return undefined;
      const kept = new Set(accessorsIn(state));
      const lost = returned.find((path) => !kept.has(path));
      return (
        lost &&
        `${lost} is a getter or a setter, which a copy of the state turns into a constant.
Write a function of the state instead, or a class that game.store declares.`
      );
    },
  };
}
