import { messageOf, RollroomError } from "../base/error.ts";
import type { Module, Rapier } from "./engine.ts";
import type { Collision } from "./types.ts";

/** Each build of Rapier has one event queue, which is empty again before any game code runs. */
const queues = new WeakMap<object, Rapier.EventQueue>();

/** Rapier's own `get` ignores a handle's generation, and answers with whatever took its place. */
export function find<T extends { handle: number }>(
  set: { get(handle: number): T | null },
  handle: number,
): T | undefined {
  const found = set.get(handle);
  return found?.handle === handle ? found : undefined;
}

function drain(queue: Rapier.EventQueue, world: Rapier.World): Collision[] {
  const collisions: Collision[] = [];
  const bodyOf = (collider: number): number | null =>
    find(world.colliders, collider)?.parent()?.handle ?? null;
  const add = (type: Collision["type"], a: number, b: number, force: number): void => {
    const [collider1, collider2] = a < b ? [a, b] : [b, a];
    const [body1, body2] = [bodyOf(collider1), bodyOf(collider2)];
    collisions.push({ type, collider1, collider2, body1, body2, force });
  };
  queue.drainCollisionEvents((a, b, started) => add(started ? "start" : "stop", a, b, 0));
  queue.drainContactForceEvents((event) =>
    add("force", event.collider1(), event.collider2(), event.totalForceMagnitude()),
  );
  // The sort is stable, so the events of one pair stay in the order in which they happened.
  return collisions.sort((a, b) => a.collider1 - b.collider1 || a.collider2 - b.collider2);
}

export function step(
  rapier: Module,
  world: Rapier.World,
  hooks: Rapier.PhysicsHooks | undefined,
): Collision[] {
  const queue = queues.get(rapier.World) ?? new rapier.EventQueue(true);
  // A panic leaves the queue borrowed for good, so it goes back only after a step that ended.
  queues.delete(rapier.World);
  try {
    rapier.World.prototype.step.call(world, queue, hooks);
  } catch (cause) {
    // All that a panic says is "unreachable".
    const message = `Rapier failed in a step (${messageOf(cause)}). A disabled body with a joint is one known cause.`;
    throw new RollroomError("bad_state", message, { cause });
  }

  // The pipeline and the CCD solver are in no snapshot, and what they remember changes results:
  // after `sleep()`, and when fixed colliders are added. So every step gets new ones, as a restore does.
  world.physicsPipeline.free();
  world.physicsPipeline = new rapier.PhysicsPipeline();
  world.ccdSolver.free();
  world.ccdSolver = new rapier.CCDSolver();

  const collisions = drain(queue, world);
  queues.set(rapier.World, queue);
  return collisions;
}
