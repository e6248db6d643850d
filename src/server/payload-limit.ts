import { MAX_PAYLOAD_BYTES } from "../sim/limits.ts";

/** Parsing this much holds up a process's rooms for about a frame. */
const STRANGER_PAYLOAD_BYTES = 256 << 10;

export interface PayloadOptions {
  /**
   * The largest payload that a stranger may make a room with: a caller who has no `userId` and is no
   * admin. Reading one holds up every room of a process. Default: 256 KiB. At most: 4 MiB, which is
   * what everyone else has.
   */
  maxPayloadBytes?: number;
}

/** @internal */
export const maxPayloadBytes = (options: PayloadOptions, isStranger: boolean): number =>
  isStranger ? (options.maxPayloadBytes ?? STRANGER_PAYLOAD_BYTES) : MAX_PAYLOAD_BYTES;
