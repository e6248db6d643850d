import { MAX_MESSAGE_BYTES } from "../../protocol/limits.ts";
import type { Accept } from "../../stream/transport.ts";

/** Above the protocol's own limit, so that a message just over it is answered with the reason. */
export const MAX_FRAME_BYTES = 2 * MAX_MESSAGE_BYTES;

/** Hono's `env` in a process. It passes through an app that the routes are mounted under. */
export interface Bindings {
  /** Turns this request into a socket. Its result must be the response. */
  upgrade(accept: Accept): Response;
  /** The address at the other end of the request's connection. */
  peer(): string | undefined;
}

export interface Address {
  readonly port: number;
  readonly hostname: string;
}

export interface Listener {
  readonly port: number;
  /** Ends every connection. */
  close(): Promise<void>;
}

export type Fetch = (request: Request, env: Bindings) => Response | Promise<Response>;

/** What differs between Bun, Deno and Node. */
export type Listen = (address: Address, fetch: Fetch) => Promise<Listener>;
