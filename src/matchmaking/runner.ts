import { type Awaitable, withTimeout } from "../base/awaitable.ts";
import { fail, RollroomError } from "../base/error.ts";
import type { RoomPage, TicketRequest } from "../protocol/lobby.ts";
import type { Inquiry, Notice, Report } from "../room/reservations/inquiry.ts";
import type { Game } from "../sim/game-types.ts";
import type { Socket, SocketHandlers } from "../stream/transport.ts";
import { Directory, type TicketVerdict } from "./directory.ts";
import { INQUIRY_TIMEOUT_MS } from "./limits.ts";
import type { PageRequest } from "./pages.ts";
import type { DirectoryPort, RoomRow } from "./port.ts";
import type { Queue, QueueMatch } from "./queues.ts";
import type { CallerPlace, Ticket } from "./ticket.ts";

/** All that can be asked of a directory, other than through a socket. Each is harmless to repeat. */
export type QueueCall =
  | { readonly name: "list"; readonly argument: PageRequest }
  /** A room's free seats have changed. */
  | { readonly name: "notice"; readonly argument: Notice & { readonly roomId: string } };

export type QueueAnswer<Call extends QueueCall> = Call extends { name: "list" } ? RoomPage : null;

/** What the server does for one directory. */
export interface QueuePort extends Omit<DirectoryPort, "inquire" | "authorize"> {
  now(): number;
  /** Calls the runner's `tick` at this time, instead of any asked for before. Infinity: never. */
  schedule(atMs: number): void;
  inquire(roomId: string, inquiry: Inquiry, players: QueueMatch["players"]): Awaitable<Report>;
  /** `request` is the upgrade of the ticket's socket. */
  authorize(ticket: TicketRequest, request: Request): Awaitable<TicketVerdict>;
  /** Hears of what no code expected. */
  failed(roomId: string, thrown: unknown): void;
}

/** Gives a queue's directory its timer, and does for it all that has to be waited for. */
export class QueueRunner {
  readonly #port: QueuePort;
  readonly #directory: Directory;
  readonly #requests = new WeakMap<Ticket, Request>();
  #scheduledMs = Infinity;
  #stopped = false;

  constructor(
    queue: Queue,
    games: readonly Game[],
    port: QueuePort,
    rows: Iterable<readonly [string, RoomRow]>,
  ) {
    this.#port = port;
    const directoryPort: DirectoryPort = {
      ...port,
      inquire: (roomId, inquiry, players) =>
        this.#later(
          () => withTimeout(port.inquire(roomId, inquiry, players), INQUIRY_TIMEOUT_MS),
          (answer, nowMs) => this.#directory.answered(roomId, answer, nowMs),
          roomId,
        ),
      authorize: (ticket, request) =>
        this.#later(
          () => port.authorize(request, this.#requests.get(ticket) as Request),
          (verdict, nowMs) => this.#directory.admit(ticket, verdict, nowMs),
        ),
    };
    this.#directory = new Directory(queue, games, directoryPort, rows);
  }

  connect(socket: Socket, from: CallerPlace, request: Request): SocketHandlers {
    const ticket = this.#directory.connect(socket, from, this.#port.now());
    this.#requests.set(ticket, request);
    this.#reschedule();
    return {
      received: (data) => this.#event((nowMs) => this.#directory.receive(ticket, data, nowMs)),
      closed: () => this.#event((nowMs) => this.#directory.disconnect(ticket, nowMs)),
    };
  }

  /** @throws `server_full` or `restarting` */
  async call<Call extends QueueCall>(call: Call): Promise<QueueAnswer<Call>> {
    if (call.name === "list") return (await this.#list(call.argument)) as QueueAnswer<Call>;
    // During a deploy the caller may run other code than this directory does.
    const isTaken = call.name === "notice" && (await this.#notice(call.argument));
    if (!isTaken) fail("restarting", "The queue cannot take this room's notice for now.");
    return null as QueueAnswer<Call>;
  }

  tick(): void {
    this.#scheduledMs = Infinity;
    this.#event((nowMs) => this.#directory.tick(nowMs));
  }

  shutDown(): void {
    this.#stopped = true;
    this.#directory.shutDown();
    this.#port.schedule(Infinity);
  }

  async #list(request: PageRequest): Promise<RoomPage> {
    const page = await new Promise<RoomPage | RollroomError>((answer) =>
      this.#event((nowMs) => this.#directory.list(request, answer, nowMs)),
    );
    if (page instanceof RollroomError) throw page;
    return page;
  }

  #notice(notice: Notice & { readonly roomId: string }): Promise<boolean> {
    return new Promise((done) =>
      this.#event((nowMs) => this.#directory.noticed(notice.roomId, notice, done, nowMs)),
    );
  }

  /** Does `work` once the directory's call has returned, and gives it the outcome, or the error. */
  #later<T>(
    work: () => Awaitable<T>,
    deliver: (outcome: T | RollroomError, nowMs: number) => void,
    roomId = "",
  ): void {
    const failed = (thrown: unknown): RollroomError => {
      if (thrown instanceof RollroomError) return thrown;
      this.#port.failed(roomId, thrown);
      return new RollroomError("server_error", "The queue failed. The server's log has the cause.");
    };
    void Promise.resolve()
      .then(work)
      .catch(failed)
      .then((outcome) => this.#event((nowMs) => deliver(outcome, nowMs)));
  }

  #event(handle: (nowMs: number) => void): void {
    if (this.#stopped) return;
    handle(this.#port.now());
    this.#reschedule();
  }

  #reschedule(): void {
    const { deadlineMs } = this.#directory;
    if (deadlineMs === this.#scheduledMs) return;
    this.#scheduledMs = deadlineMs;
    this.#port.schedule(deadlineMs);
  }
}
