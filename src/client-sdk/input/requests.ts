import { fail, RollroomError } from "../../base/error.ts";
import type { Receipt } from "../../protocol/downstream.ts";
import { MAX_PENDING_REQUESTS } from "../../protocol/limits.ts";
import type { SentCommand } from "../../sim/input/queue.ts";
import type { Command } from "../../sim/record.ts";
import type { RequestResult } from "../types.ts";

/** Hears once what became of a request. */
export type Settle = (outcome: RequestResult | RollroomError) => void;

interface PendingRequest {
  readonly id: number;
  readonly command: SentCommand;
  readonly settle: Settle;
  receipt?: Receipt | undefined;
}

/** The player's requests, from the call until each is answered. They travel as commands do. */
export class Requests {
  /** Oldest first. */
  pending: PendingRequest[] = [];
  #nextId = 1;

  /** `enqueue` gets the command to send. @throws `rate_limited`, or what `enqueue` throws. */
  add(plain: Command, settle: Settle, enqueue: (command: SentCommand) => void): SentCommand {
    const id = this.#nextId;
    const oldestId = this.pending[0]?.id ?? id;
    if (id - oldestId >= MAX_PENDING_REQUESTS) {
      fail("rate_limited", `${MAX_PENDING_REQUESTS} requests wait for an answer. Make fewer.`);
    }
    const command = { ...plain, request: { id, oldestId } };
    enqueue(command);
    this.#nextId++;
    this.pending.push({ id, command, settle });
    return command;
  }

  /** Those to send on a new socket. The room has had the others, and will answer them. */
  after(lastId = 0): SentCommand[] {
    return this.pending.filter((it) => !it.receipt && it.id > lastId).map((it) => it.command);
  }

  received(receipts: readonly Receipt[]): void {
    for (const it of this.pending) it.receipt ??= receipts.find(({ id }) => id === it.id);
  }

  /** In order, and a success only once the page's confirmed state holds it. */
  settleUpTo(confirmedFrame: number): void {
    for (let it = this.pending[0]; it?.receipt; it = this.pending[0]) {
      const { frame, error } = it.receipt;
      if (!error && frame > confirmedFrame) return;
      this.settle(it.command, error ? new RollroomError(error.code, error.message) : { frame });
    }
  }

  settle(command: SentCommand, outcome: RequestResult | RollroomError): void {
    const at = this.pending.findIndex((it) => it.command === command);
    if (at >= 0) this.pending.splice(at, 1)[0]?.settle(outcome);
  }

  /** The client has closed: with `cause`, or because the match `hasEnded`, or as the page asked. */
  close(cause: RollroomError | null, hasEnded: boolean): void {
    this.settleUpTo(Infinity);
    // The room sends all receipts before the end, so only then is the fate of the rest known.
    const error = hasEnded
      ? new RollroomError("room_ended", "The match ended before this request.")
      : new RollroomError("closed", "The room closed before it answered.", { cause });
    for (const { settle } of this.pending.splice(0)) settle(error);
  }
}
