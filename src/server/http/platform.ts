import type { Context } from "hono";
import type { ErrorCode } from "../../base/error.ts";
import type { Accept } from "../../stream/transport.ts";
import type { Caller } from "../admission/access.ts";
import type { Host } from "../host.ts";

/** What the routes need to know of a request that only its runtime can tell. A relay has one too. */
export interface Platform<Env> {
  /** Ask before an upgrade, which may take the request's connection away. */
  caller(c: Context): Caller<Env>;
  upgrade(c: Context, accept: Accept): Response;
  /** Why rooms cannot be stored, if they cannot. */
  trouble?(): string | undefined;
  /** Hears of each request that the routes turn away. */
  refused?(code: ErrorCode): void;
}

export interface RoomPlatform<Env> extends Platform<Env> {
  host(c: Context): Host<Env>;
  /** What the bodies that are being read from one address may take. */
  readonly uploadBytes: number;
  /** Has `POST /rooms` answered elsewhere, for a runtime that has no time to parse a large body. */
  forwardUpload?(c: Context): Promise<Response>;
}

export const bearerToken = (request: Request): string | undefined =>
  /^bearer\s+(.+)$/i.exec(request.headers.get("authorization") ?? "")?.[1];
