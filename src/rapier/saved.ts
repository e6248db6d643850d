// A world at rest. As bytes:
//
//   format      1 byte
//   build       text, such as "2D 0.20.0"
//   sensors     1 byte: see SensorRule                     (from format 2)
//   scenery     1 byte, and if that is 1 its id, a double   (from format 2)
//   snapshot    byte count, and what Rapier's takeSnapshot gave
//   calls       a plain array of the calls that were made after the snapshot
import { malformed, type Reader, type Writer } from "../base/bytes.ts";
import { digest } from "../base/digest.ts";
import { fail } from "../base/error.ts";
import { plainStore } from "../sim/state/plain/plain.ts";
import type { Call } from "./calls.ts";
import { dimensionsOf, type Module } from "./engine.ts";
import { SENSOR_RULES, type SensorRule } from "./sensors.ts";

const FORMAT = 2;
/** The most calls that are kept between two steps. A body and its collider take two. */
const MAX_CALLS = 200_000;

const buildOf = (rapier: Module): string => `${dimensionsOf(rapier)}D ${rapier.version()}`;

/** What a world is besides Rapier's snapshot of it. */
export interface Traits {
  /** Not hashed, so that a world which a replay of format 1 sets up has its recorded hash. */
  readonly sensors: SensorRule;
  readonly sceneryId: number | undefined;
}

function readTraits(reader: Reader, format: number): Traits {
  if (format === 1) return { sensors: "rapier", sceneryId: undefined };
  const sensors = SENSOR_RULES[reader.u8()] ?? malformed("the physics world has unknown traits");
  return { sensors, sceneryId: reader.u8() ? reader.f64() : undefined };
}

/** A saved world never changes, so copies of a state share one, and its hash is worked out once. */
export class Saved {
  readonly snapshot: Uint8Array;
  /** As they were at the snapshot. */
  readonly traits: Traits;
  /** The calls form a chain from the last one back, so that one more call copies and hashes only itself. */
  readonly #before: Saved | undefined;
  readonly #call: Call | undefined;
  readonly #count: number;
  #hash: number | undefined;

  constructor(snapshot: Uint8Array, traits: Traits, before?: Saved, call?: Call) {
    this.traits = traits;
    this.snapshot = snapshot;
    this.#before = before;
    this.#call = call;
    this.#count = before ? before.#count + 1 : 0;
    // A link is hashed at once, or a long chain would be hashed by a deep recursion.
    if (before) this.#hash = plainStore.hash([before.hash, call]);
  }

  static read(rapier: Module, reader: Reader): Saved {
    const format = reader.u8();
    if (format < 1 || format > FORMAT) malformed("the physics world is in an unknown format");
    const build = reader.text();
    if (build !== buildOf(rapier)) {
      fail(
        "version_mismatch",
        `The physics world was saved by Rapier ${build.slice(0, 32)}, and this is ${buildOf(rapier)}. Use one version everywhere.`,
      );
    }
    const traits = readTraits(reader, format);
    const first = new Saved(new Uint8Array(reader.blob()), traits);
    const calls = plainStore.read(reader);
    if (!Array.isArray(calls)) malformed("the physics world's calls are not a list");
    return (calls as Call[]).reduce((saved, call) => saved.after(call), first);
  }

  get hash(): number {
    if (this.#hash === undefined) {
      const [own, { sceneryId }] = [digest(this.snapshot), this.traits];
      this.#hash = sceneryId === undefined ? own : digest([own, sceneryId]);
    }
    return this.#hash;
  }

  get hasCalls(): boolean {
    return this.#count > 0;
  }

  get calls(): Call[] {
    const calls: Call[] = [];
    for (let link: Saved = this; link.#before; link = link.#before) calls.push(link.#call as Call);
    return calls.reverse();
  }

  after(call: Call): Saved {
    if (this.#count === MAX_CALLS) {
      fail(
        "bad_state",
        `The physics world was changed ${MAX_CALLS} times without a step. Step it.`,
      );
    }
    return new Saved(this.snapshot, this.traits, this, call);
  }

  write(rapier: Module, writer: Writer): void {
    const { sensors, sceneryId } = this.traits;
    writer.u8(FORMAT).text(buildOf(rapier)).u8(SENSOR_RULES.indexOf(sensors));
    if (sceneryId === undefined) writer.u8(0);
    else writer.u8(1).f64(sceneryId);
    writer.blob(this.snapshot);
    plainStore.write(writer, this.calls);
  }
}
