import { Writer } from "../../base/bytes.ts";
import { inspectState } from "../../sim/state/inspect.ts";
import { writePlain } from "../../sim/state/plain/codec.ts";
import { hashPlain } from "../../sim/state/plain/hash.ts";
import type { Watcher } from "../../testing/sync/watcher.ts";

/** Copying and hashing less than this costs a frame next to nothing. */
const MIN_BYTES = 16 << 10;
/** A shorter match says little about what never changes. */
const MIN_FRAMES = 50;
const SAMPLE_FRAMES = 25;
const MAX_DEPTH = 3;
const MAX_FIELDS = 64;

interface Part {
  readonly bytes: number;
  readonly hash: number;
}

/** The named parts of a state, outermost first. */
function partsOf(value: unknown, path = "state", depth = 0): [path: string, value: object][] {
  if (typeof value !== "object" || !value) return [];
  const isRecord = Object.getPrototypeOf(value) === Object.prototype && depth < MAX_DEPTH;
  const fields = isRecord ? Object.entries(value).slice(0, MAX_FIELDS) : [];
  const inner = fields.flatMap(([key, field]) => partsOf(field, `${path}.${key}`, depth + 1));
  return depth ? [[path, value], ...inner] : inner;
}

function sizeOf(value: unknown): number {
  const writer = new Writer();
  writePlain(writer, value);
  return writer.length;
}

/** Finds the large parts of the state that a whole match leaves as `setup` made them. */
export class ConstantParts implements Watcher {
  readonly #parts = new Map<string, Part>();
  #frames = 0;

  readonly frame: Watcher["frame"] = ({ simulation: { game, frame, state } }) => {
    this.#frames = frame;
    if (frame && (frame % SAMPLE_FRAMES || !this.#parts.size)) return undefined;
    const found = new Map(partsOf(inspectState(game, state)));
    for (const [path, value] of frame ? [] : found) {
      const bytes = sizeOf(value);
      if (bytes >= MIN_BYTES) this.#parts.set(path, { bytes, hash: hashPlain(value) });
    }
    for (const [path, { hash }] of this.#parts) {
      if (hashPlain(found.get(path)) !== hash) this.#parts.delete(path);
    }
    return undefined;
  };

  get warnings(): string[] {
    const paths = this.#frames < MIN_FRAMES ? [] : [...this.#parts.keys()];
    return paths
      .filter((path) => !paths.some((outer) => path.startsWith(`${outer}.`)))
      .map((path) => {
        const kilobytes = Math.round((this.#parts.get(path) as Part).bytes / 1000);
        return `${path} is ${kilobytes} kB and did not change in ${this.#frames} frames.`;
      });
  }
}
