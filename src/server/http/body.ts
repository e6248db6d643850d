import type { Context } from "hono";
import { bodyLimit } from "hono/body-limit";
import { fail, messageOf, RollroomError } from "../../base/error.ts";
import { Quota } from "../../base/quota.ts";
import { anObject, check } from "../../base/validate.ts";

/** A body up to this size costs too little to count. */
export const SMALL_BODY_BYTES = 16 << 10;

/** It is answered with status 413. */
export class BodyTooLarge extends RollroomError {
  constructor(message: string) {
    super("bad_request", message);
  }
}

/** Infinity for a body that comes in chunks, whose length is known only at its end. */
export function declaredBytes({ req }: Context): number {
  if (req.header("transfer-encoding")) return Infinity;
  return Number(req.header("content-length") ?? (req.raw.body ? Infinity : 0));
}

/** `remedy` ends the message of the refusal. @throws `bad_request` */
export async function readText(c: Context, maxSize: number, remedy = ""): Promise<string> {
  const onError = (): never => {
    throw new BodyTooLarge(`The body is over ${maxSize} bytes.${remedy}`);
  };
  try {
    // Middleware of the program's own may have read the body, which Hono then keeps.
    if (!c.req.raw.bodyUsed) await bodyLimit({ maxSize, onError })(c, async () => {});
    return await c.req.text();
  } catch (thrown) {
    // A client that hangs up is no failure of the server's, and has no place in its log.
    throw thrown instanceof BodyTooLarge
      ? thrown
      : new RollroomError("bad_request", "The body was cut short.");
  }
}

/** An empty body is an empty object. @throws `bad_request` */
export function parseBody(text: string): Record<string, unknown> {
  let body: unknown;
  try {
    body = JSON.parse(text.trim() || "{}");
  } catch (thrown) {
    fail("bad_request", `The body must be JSON: ${messageOf(thrown)}`);
  }
  check("bad_request", "body", body, anObject);
  return body as Record<string, unknown>;
}

/** The large bodies that are in memory at once. One address may have half of them. */
export class Uploads {
  readonly #quota: Quota;

  constructor(bytesPerAddress: number) {
    this.#quota = new Quota(2 * bytesPerAddress, bytesPerAddress);
  }

  /** Counts `bytes` until `work` is done. @throws `server_full` */
  async hold<T>(address: string | undefined, bytes: number, work: () => Promise<T>): Promise<T> {
    if (bytes <= SMALL_BODY_BYTES) return work();
    if (this.#quota.take(address, bytes)) {
      fail("server_full", "The server is reading too many large requests. Try again.");
    }
    try {
      return await work();
    } finally {
      this.#quota.release(address, bytes);
    }
  }
}
