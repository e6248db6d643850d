import type { RollroomError } from "../../base/error.ts";
import { encodeReceipts, type Receipt } from "../../protocol/downstream.ts";
import { MAX_PENDING_REQUESTS } from "../../protocol/limits.ts";
import type { RequestTag } from "../../sim/input/queue.ts";
import type { StoredRequests } from "../../storage/documents.ts";
import type { Peer } from "../../stream/peer.ts";
import { MAX_REASON_LENGTH } from "../limits.ts";

/**
 * What became of the latest requests of the page that has a seat. A receipt is stored in the same
 * write as its frame, and forgotten if a restore goes back before that frame. So the welcome can tell
 * the page exactly which requests the match holds, and the page sends the others again.
 */
export class Receipts {
  /** Undefined until the seat's first request. */
  stored: StoredRequests | undefined;
  readonly #seat: { readonly peer: Peer | undefined };
  #page = "";
  /** No crash or deploy can undo the frames up to this one. */
  #finalFrame = 0;
  /** The last receipt that the seat's socket was sent. */
  #sentId = 0;

  constructor(seat: { readonly peer: Peer | undefined }, stored: StoredRequests | undefined) {
    this.#seat = seat;
    this.stored = stored;
  }

  get lastId(): number | undefined {
    return this.#receipts.at(-1)?.id;
  }

  get #receipts(): readonly Receipt[] {
    return this.stored?.receipts ?? [];
  }

  /** The seat has a new socket. */
  attached(page: string): void {
    this.#page = page;
    this.#sentId = 0;
    if (this.stored && this.stored.page !== page) this.stored = { page, receipts: [] };
  }

  add({ id, oldestId }: RequestTag, frame: number, failure: RollroomError | undefined): void {
    const error = failure && {
      code: failure.code,
      message: failure.message.slice(0, MAX_REASON_LENGTH),
    };
    const needed = this.#receipts.filter((it) => it.id >= oldestId && it.id < id);
    const receipts = [...needed, { id, frame, ...(error && { error }) }];
    this.stored = { page: this.#page, receipts: receipts.slice(-MAX_PENDING_REQUESTS) };
  }

  /** The match goes on from `frame`, so later requests never happened. */
  dropAfter(frame: number): void {
    const receipts = this.#receipts.filter((it) => it.frame <= frame);
    this.stored &&= { ...this.stored, receipts };
  }

  /**
   * Sends the page those that are final, in order. A request that was taken out left nothing to
   * undo, so it waits only for those before it.
   */
  send(finalFrame = this.#finalFrame): void {
    const { peer } = this.#seat;
    this.#finalFrame = finalFrame;
    const due: Receipt[] = [];
    for (const receipt of this.#receipts) {
      if (!receipt.error && receipt.frame > finalFrame) break;
      if (receipt.id > this.#sentId) due.push(receipt);
    }
    if (!(peer && due.length)) return;
    this.#sentId = (due.at(-1) as Receipt).id;
    peer.send(encodeReceipts(due));
  }
}
