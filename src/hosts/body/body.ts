import { type Bytes, concat } from "../../base/bytes.ts";
import { type ErrorCode, fail, messageOf } from "../../base/error.ts";
import { MAX_JSON_DEPTH } from "../../base/json.ts";
import { Outline } from "./outline.ts";

/** What a body may hold beside its one large field: ids, names, keys and a seed. */
const SMALL_FIELDS_BYTES = 4 << 10;
/** Each takes far more memory than its two bytes. A tile map of 4 MiB has half as many. */
export const MAX_CONTAINERS = 500_000;

/** The field of a body that may be large, and how it is refused. */
export interface Bulk {
  readonly code: ErrorCode;
  readonly what: string;
  readonly maxBytes: number;
}

const decoder = /* @__PURE__ */ new TextDecoder();

/** A request's JSON body, measured and not yet parsed. */
export class Body {
  bytes = 0;
  readonly #chunks: Uint8Array[] = [];
  readonly #outline = new Outline();

  add(chunk: Uint8Array): void {
    this.#chunks.push(chunk);
    this.#outline.add(chunk);
    this.bytes += chunk.length;
  }

  /**
   * One short field, with no look at the others. So `authorize` can hear of a room's id before the
   * payload has cost anything.
   *
   * @throws `bad_request`
   */
  peek(name: string): unknown {
    const text = (start: number, end: number): string =>
      decoder.decode(this.#slice(start, Math.min(end, start + SMALL_FIELDS_BYTES)));
    const isNamed = (key: string): boolean => {
      try {
        return JSON.parse(key) === name;
      } catch {
        return false;
      }
    };
    const field = this.#outline.fields.findLast(({ start, colon }) => isNamed(text(start, colon)));
    if (!field) return undefined;
    if (field.end - field.colon > SMALL_FIELDS_BYTES) {
      fail("bad_request", `body.${name} is over ${SMALL_FIELDS_BYTES} bytes.`);
    }
    return parse(text(field.colon + 1, field.end));
  }

  /**
   * An empty body is an empty object. One that is sure to be over `bulk`'s limits is not parsed.
   *
   * @throws `bad_request`, or `bulk.code`
   */
  parse({ code, what, maxBytes }: Bulk): Record<string, unknown> {
    const { leastBytes, maxDepth, containers } = this.#outline;
    if (leastBytes > maxBytes + SMALL_FIELDS_BYTES) {
      const least = leastBytes - SMALL_FIELDS_BYTES;
      fail(code, `${what} is at least ${least} bytes; the limit is ${maxBytes}.`);
    }
    // The body is one level, and the innermost list or object may be empty.
    if (maxDepth > MAX_JSON_DEPTH + 2) {
      fail(code, `${what} nests deeper than ${MAX_JSON_DEPTH} levels.`);
    }
    if (containers > MAX_CONTAINERS) {
      fail(code, `${what} holds over ${MAX_CONTAINERS} objects and lists. Use flat lists.`);
    }
    return parse(decoder.decode(concat(this.#chunks)).trim() || "{}") as Record<string, unknown>;
  }

  /** As it came, for a relay to pass on. */
  whole(): Bytes {
    return concat(this.#chunks);
  }

  #slice(start: number, end: number): Uint8Array {
    let at = 0;
    return concat(
      this.#chunks.map((chunk) => {
        const part = chunk.subarray(Math.max(0, start - at), Math.max(0, end - at));
        at += chunk.length;
        return part;
      }),
    );
  }
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (thrown) {
    return fail("bad_request", `The body must be JSON: ${messageOf(thrown)}`);
  }
}
