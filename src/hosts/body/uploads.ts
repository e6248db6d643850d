import type { HonoRequest } from "hono";
import type { Awaitable } from "../../base/awaitable.ts";
import { fail, RollroomError } from "../../base/error.ts";
import { Body } from "./body.ts";

/** A body up to this size costs too little to count, or to wait for a turn. */
export const SMALL_BODY_BYTES = 16 << 10;
/** Measuring this much takes under a millisecond. Then the rooms' timers get their turn. */
const SLICE_BYTES = 128 << 10;
/** An upload that has taken this long gives up its share of the budget to one that needs it. */
const SLOW_MS = 60_000;

const MAX_DISCARDED_BYTES = 64 << 20;

/** It is answered with status 413. */
export class BodyTooLarge extends RollroomError {
  constructor(maxBytes: number) {
    super("bad_request", `The body is over ${maxBytes} bytes.`);
  }
}

interface Upload {
  readonly address: string | undefined;
  readonly startMs: number;
  /** Undefined once it has given way. */
  body: Body | undefined;
}

/** Reads requests' bodies, within one budget for all that are in memory at once. */
export class Uploads {
  readonly #budgetBytes: number;
  /** Those that are no longer small. */
  readonly #counted = new Set<Upload>();

  /** One address may take half of the budget. */
  constructor(budgetBytes: number) {
    this.#budgetBytes = budgetBytes;
  }

  /**
   * The body counts against the budget until `use` has finished with it.
   *
   * @throws `bad_request`, `server_full` or `timeout`
   */
  async read<T>(
    request: HonoRequest,
    address: string | undefined,
    maxBytes: number,
    use: (body: Body) => Awaitable<T>,
  ): Promise<T> {
    if (Number(request.header("content-length")) > maxBytes) throw new BodyTooLarge(maxBytes);
    const upload: Upload = { address, startMs: Date.now(), body: new Body() };
    // Middleware of the program's own may have read the body, which Hono then keeps.
    const source = request.raw.bodyUsed ? new Response(await request.arrayBuffer()) : request.raw;
    const reader = source.body?.getReader();
    try {
      for (let next = await read(reader); next; next = await read(reader)) {
        for (let at = 0; at < next.length; at += SLICE_BYTES) {
          if (this.#add(upload, next.subarray(at, at + SLICE_BYTES), maxBytes)) {
            await new Promise((resume) => setTimeout(resume));
          }
        }
      }
      return await use(bodyOf(upload));
    } finally {
      this.#counted.delete(upload);
      discard(reader).catch(() => {});
    }
  }

  /** Returns whether the upload has completed another slice. */
  #add(upload: Upload, chunk: Uint8Array, maxBytes: number): boolean {
    const body = bodyOf(upload);
    const [before, after] = [body.bytes, body.bytes + chunk.length];
    if (after > maxBytes) throw new BodyTooLarge(maxBytes);
    if (after > SMALL_BODY_BYTES) {
      this.#counted.add(upload);
      this.#makeSpace(upload, chunk.length);
    }
    body.add(chunk);
    return Math.floor(after / SLICE_BYTES) > Math.floor(before / SLICE_BYTES);
  }

  #makeSpace(upload: Upload, bytes: number): void {
    const fits = (): boolean => {
      let [all, own] = [bytes, bytes];
      for (const { address, body } of this.#counted) {
        all += body?.bytes ?? 0;
        if (address !== undefined && address === upload.address) own += body?.bytes ?? 0;
      }
      return all <= this.#budgetBytes && own <= this.#budgetBytes / 2;
    };
    if (fits()) return;
    for (const other of this.#counted) {
      if (other === upload || Date.now() - other.startMs < SLOW_MS) continue;
      other.body = undefined;
      this.#counted.delete(other);
    }
    if (!fits()) fail("server_full", "The server is reading too many large requests. Try again.");
  }
}

const bodyOf = ({ body }: Upload): Body =>
  body ?? fail("timeout", `The body took over ${SLOW_MS} ms to arrive.`);

/** A client that hangs up is no failure of the server's, and has no place in its log. */
const read = async (reader?: ReadableStreamDefaultReader<Uint8Array>) =>
  (await reader?.read().catch(() => fail("bad_request", "The body was cut short.")))?.value;

/** On Deno, the next request on a connection waits for ever behind a body that was half read. */
async function discard(reader?: ReadableStreamDefaultReader<Uint8Array>): Promise<void> {
  for (let left = MAX_DISCARDED_BYTES; left > 0; ) left -= (await read(reader))?.length ?? left;
  await reader?.cancel();
}
