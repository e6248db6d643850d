import { TokenBucket } from "../../base/token-bucket.ts";

/** Past this many, the address that was heard from longest ago is forgotten. */
export const MAX_ADDRESSES = 50_000;

/** How often each address may do one thing. A minute's worth may come at once. */
export class AddressLimit {
  readonly #perMinute: number;
  /** In order of last use. */
  readonly #buckets = new Map<string, TokenBucket>();

  constructor(perMinute: number) {
    this.#perMinute = perMinute;
  }

  /** Counts one use, unless the address has none left. An unknown address is never refused. */
  take(address: string | undefined, nowMs: number): boolean {
    if (address === undefined) return true;
    const bucket = this.#buckets.get(address) ?? new TokenBucket(this.#perMinute / 60_000, 60_000);
    this.#buckets.delete(address);
    this.#buckets.set(address, bucket);
    if (this.#buckets.size > MAX_ADDRESSES) {
      this.#buckets.delete(this.#buckets.keys().next().value as string);
    }
    return bucket.afford(1, nowMs);
  }

  /** Whether `take` would succeed. It counts nothing. */
  allows(address: string | undefined, nowMs: number): boolean {
    const bucket = address === undefined ? undefined : this.#buckets.get(address);
    return !bucket || (bucket.afford(1, nowMs) && bucket.spend(-1, nowMs));
  }
}
