import { fail } from "../../base/error.ts";
import { Quota } from "../../base/quota.ts";

/** Each has a share of its own, so that an address's spectators cannot keep its players out. */
export type Purpose = "watch" | "play" | "return";

/** How many rooms the strangers at one address keep running, by having a socket in each. */
export class RoomsPerAddress {
  readonly #max: number;
  readonly #rooms: Quota;
  /** By holder and room. */
  readonly #sockets = new Map<string, number>();

  constructor(max: number) {
    this.#max = max;
    this.#rooms = new Quota(Infinity, max);
  }

  /** Counts a socket until the result is called, which must be once. @throws `rate_limited` */
  hold(address: string, purpose: Purpose, roomId: string): () => void {
    const holder = `${purpose} ${address}`;
    const key = `${holder} ${roomId}`;
    const count = this.#sockets.get(key) ?? 0;
    if (!count && this.#rooms.take(holder)) {
      fail(
        "rate_limited",
        `This address is in ${this.#max} rooms. Leave one. On the server, raise maxRoomsPerAddress, or declare the proxy that its players share.`,
      );
    }
    this.#sockets.set(key, count + 1);
    return () => {
      const left = (this.#sockets.get(key) as number) - 1;
      if (left) this.#sockets.set(key, left);
      else if (this.#sockets.delete(key)) this.#rooms.release(holder);
    };
  }
}
