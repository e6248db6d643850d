// Scenery is in a world as ordinary colliders, whole, so it has no seams and every query meets it.
// Rapier counts the references to a shape, so all worlds share one copy, and exchanging a collider's
// shape takes no longer for a large one. For the moment of a snapshot, each is exchanged for a ball.
import { Reader, Writer } from "../base/bytes.ts";
import { fail } from "../base/error.ts";
import { plainStore } from "../sim/state/plain/plain.ts";
import { describe, revive } from "./calls.ts";
import type { Module, Rapier } from "./engine.ts";
import { step } from "./step.ts";

type RawShape = ReturnType<Rapier.Shape["intoRaw"]>;

/** A copy of a state holds no world until it is used, so shapes outlive their last world a little. */
const MAX_UNUSED = 2;
/** Built, and in no world. Oldest first. */
const unused = new Set<SceneryShapes>();

/** A handle is a double's bits, with the index in the low half. Scenery has a world's first ones. */
export const handleAt = (index: number): number => index * Number.MIN_VALUE;

/**
 * Rapier notes a collider whose shape was set, and its next step wakes the bodies that touch it and
 * drops their contacts. So an empty world is lent the colliders, and takes that step instead. It
 * takes all such notes: no other collider may have been changed since the last step.
 */
function forgetChanges(rapier: Module, { colliders }: Rapier.World): void {
  const empty = new rapier.World(rapier.VectorOps.zeros());
  const { raw } = empty.colliders;
  try {
    empty.colliders.raw = colliders.raw;
    // After each step, Rapier 0.21 looks through all colliders for the pieces of soft bodies.
    Object.assign(empty, { mapNewSoftBodies() {} }).step();
  } finally {
    empty.colliders.raw = raw;
    empty.free();
  }
}

function build({ shape }: Rapier.ColliderDesc): RawShape | undefined {
  try {
    return shape.intoRaw();
  } catch {
    // A panic, which says only "unreachable".
    return undefined;
  }
}

/** The shapes of one scenery in Wasm memory, which they hold for as long as a world needs them. */
export class SceneryShapes {
  /** The colliders' descriptions, out of the reach of game code. */
  readonly source: Uint8Array;
  readonly #rapier: Module;
  #built: RawShape[] = [];
  #users = 0;

  constructor(rapier: Module, descs: readonly Rapier.ColliderDesc[]) {
    const writer = new Writer();
    plainStore.write(writer, describe(rapier, {}, descs));
    this.source = writer.finish();
    this.#rapier = rapier;
  }

  equals({ source }: SceneryShapes): boolean {
    return source.length === this.source.length && source.every((it, i) => it === this.source[i]);
  }

  /** The methods below may be called from here until `release`. */
  acquire(): this {
    if (!this.#users && !unused.delete(this)) this.#build();
    this.#users++;
    return this;
  }

  release(): void {
    if (--this.#users) return;
    unused.add(this);
    for (const oldest of unused) {
      if (unused.size <= MAX_UNUSED) break;
      unused.delete(oldest);
      oldest.#free();
    }
  }

  has(handle: number): boolean {
    return handle < handleAt(this.#built.length);
  }

  /** The world must be empty. */
  addTo(world: Rapier.World): void {
    const shape = new this.#rapier.Ball(1);
    for (const desc of this.#descs) world.createCollider(Object.assign(desc, { shape }));
    this.#set(world);
    // Puts them in the broad phase, which a snapshot does hold.
    step(this.#rapier, world, undefined);
  }

  snapshotOf(world: Rapier.World): Uint8Array {
    const ball = new this.#rapier.Ball(1).intoRaw();
    this.#set(world, ball);
    ball.free();
    try {
      return world.takeSnapshot();
    } finally {
      this.putBack(world);
    }
  }

  /** Makes whole a world that was restored from such a snapshot. */
  putBack(world: Rapier.World): void {
    this.#set(world);
    forgetChanges(this.#rapier, world);
  }

  get #descs(): Rapier.ColliderDesc[] {
    return revive(
      this.#rapier,
      {},
      plainStore.read(new Reader(this.source)),
    ) as Rapier.ColliderDesc[];
  }

  #set({ colliders }: Rapier.World, standIn?: RawShape): void {
    this.#built.forEach((shape, i) => void colliders.raw.coSetShape(handleAt(i), standIn ?? shape));
  }

  #build(): void {
    for (const desc of this.#descs) {
      const shape = build(desc);
      if (!shape) {
        this.#free();
        const kind = this.#rapier.ShapeType[desc.shape.type];
        fail(
          "bad_option",
          `Rapier cannot build a ${kind} of the scenery. Is a piece flat or empty?`,
        );
      }
      this.#built.push(shape);
    }
  }

  #free(): void {
    for (const shape of this.#built.splice(0)) shape.free();
  }
}
