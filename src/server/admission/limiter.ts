// How often one address may do a thing. A minute's worth may come at once.
import type { Awaitable } from "../../base/awaitable.ts";
import { TokenBucket } from "../../base/token-bucket.ts";

/** Past this many counts, the one that was used longest ago is forgotten. */
export const MAX_COUNTS = 100_000;
/** As many as one process runs, and more: a whole server's players may share one address. */
const ROOMS_PER_MINUTE = 1200;
const WRONG_CODES_PER_MINUTE = 30;
/** Far more than the typing errors of all who share one proxy. */
const PROXIED_WRONG_CODES_PER_MINUTE = 300;

/** Rooms are counted twice over, so that a flood of requests leaves players at that address theirs. */
export type Allowance =
  "requestedRooms" | "joinedRooms" | "unusedIds" | "wrongCodes" | "proxiedWrongCodes";

export interface LimitOptions {
  /** How many rooms strangers at one address may ask for in a minute. Default: 1,200. */
  maxRoomsPerMinute?: number;
}

export interface Charge {
  readonly address: string;
  /** Counts for one client of the proxy at `address`. */
  readonly client?: string;
  readonly allowance: Allowance;
  /** 0 only asks whether there is one left, and -1 gives one back. */
  readonly count: 1 | 0 | -1;
}

/** Gives false, and counts nothing, if the address has none left. */
export type Spend = (charge: Charge) => Awaitable<boolean>;

export function perMinute(options: LimitOptions, allowance: Allowance): number {
  if (allowance === "wrongCodes") return WRONG_CODES_PER_MINUTE;
  if (allowance === "proxiedWrongCodes") return PROXIED_WRONG_CODES_PER_MINUTE;
  return options.maxRoomsPerMinute ?? ROOMS_PER_MINUTE;
}

export class Limiter {
  readonly #options: LimitOptions;
  /** In order of last use. */
  readonly #buckets = new Map<string, TokenBucket>();

  constructor(options: LimitOptions) {
    this.#options = options;
  }

  /** A {@link Spend}. Setting the machine's clock neither earns nor costs anyone anything. */
  readonly spend = ({ address, client = "", allowance, count }: Charge): boolean => {
    const [key, nowMs] = [`${allowance} ${address} ${client}`, performance.now()];
    const known = this.#buckets.get(key);
    if (count < 0) known?.spend(count, nowMs);
    if (count < 1) return !known || known.has(1, nowMs);
    const bucket = known ?? new TokenBucket(perMinute(this.#options, allowance) / 60_000, 60_000);
    this.#buckets.delete(key);
    this.#buckets.set(key, bucket);
    if (this.#buckets.size > MAX_COUNTS) {
      this.#buckets.delete(this.#buckets.keys().next().value as string);
    }
    return bucket.afford(1, nowMs);
  };
}
