import { type Awaitable, withTimeout } from "../base/awaitable.ts";
import { fail, messageOf, RollroomError } from "../base/error.ts";
import { fromJson } from "../base/json.ts";
import { CreationLimits } from "../hosts/creation.ts";
import type { RoomPage, TicketRequest } from "../protocol/lobby.ts";
import type { Inquiry, Report } from "../room/reservations/inquiry.ts";
import { playerJson } from "../room/seats/seats.ts";
import { requireAccess } from "../server/admission/access.ts";
import { writeLog } from "../server/log/log.ts";
import type { ServerOptions } from "../server/options.ts";
import type { Game } from "../sim/game-types.ts";
import type { Socket, SocketHandlers } from "../stream/transport.ts";
import { Directory, type TicketVerdict } from "./directory.ts";
import { INQUIRY_TIMEOUT_MS } from "./limits.ts";
import type { PageRequest } from "./pages.ts";
import type { DirectoryPort, RoomRow } from "./port.ts";
import type { Queue } from "./queues.ts";
import type { Ticket } from "./ticket.ts";

/** One directory's share of a host. */
export interface QueueBackend<Env> extends Pick<DirectoryPort, "store"> {
  readonly env: Env;
  now(): number;
  /** Calls the runner's `tick` at this time, instead of any asked for before. Infinity: never. */
  schedule(atMs: number): void;
  inquire(roomId: string, inquiry: Inquiry): Awaitable<Report>;
  /** Default: a random UUID. */
  randomId?(): string;
}

/** Who is at the other end of a queue's socket. */
export interface Caller {
  readonly request: Request;
  readonly region: string;
  readonly address: string | undefined;
}

/** Which directory serves a region of a queue. No room can have this name, for its slashes. */
export const directoryName = (queue: Queue, region: string): string =>
  `queue/${queue.name}/${queue.byRegion ? region : ""}`;

/** Connects a queue's directory to a host, to its rooms, and to the server's `authorize`. */
export class QueueRunner<Env> {
  readonly #queue: Queue;
  readonly #game: Game;
  readonly #options: ServerOptions<Env>;
  readonly #backend: QueueBackend<Env>;
  readonly #directory: Directory;
  readonly #requests = new WeakMap<Ticket, Request>();
  #scheduledMs = Infinity;
  #stopped = false;

  constructor(
    queue: Queue,
    game: Game,
    options: ServerOptions<Env>,
    backend: QueueBackend<Env>,
    rows: Iterable<readonly [string, RoomRow]> = [],
  ) {
    this.#queue = queue;
    this.#game = game;
    this.#options = options;
    this.#backend = backend;
    const limits = new CreationLimits(options);
    const port: DirectoryPort = {
      inquire: (roomId, inquiry) =>
        this.#later(
          () => withTimeout(backend.inquire(roomId, inquiry), INQUIRY_TIMEOUT_MS),
          (answer, nowMs) => this.#directory.answered(roomId, answer, nowMs),
          roomId,
        ),
      authorize: (ticket, request) =>
        this.#later(
          () => this.#authorize(ticket, request),
          (verdict, nowMs) => this.#directory.admit(ticket, verdict, nowMs),
        ),
      store: (roomId, row) => backend.store(roomId, row),
      countRoom: (address) => limits.countJoin(address),
      checkRoomRate(address) {
        if (!limits.allowsJoin(address)) throw limits.refusal;
      },
      randomId: () => backend.randomId?.() ?? crypto.randomUUID(),
    };
    this.#directory = new Directory(queue, game, port, rows);
  }

  connect(socket: Socket, { request, region, address }: Caller): SocketHandlers {
    const ticket = this.#directory.connect(socket, { region, address }, this.#backend.now());
    this.#requests.set(ticket, request);
    this.#reschedule();
    return {
      received: (data) => this.#event((nowMs) => this.#directory.receive(ticket, data, nowMs)),
      closed: () => this.#event((nowMs) => this.#directory.disconnect(ticket, nowMs)),
    };
  }

  /** @throws `server_full` */
  async list(request: PageRequest): Promise<RoomPage> {
    const page = await new Promise<RoomPage | RollroomError>((answer) =>
      this.#event((nowMs) => this.#directory.list(request, answer, nowMs)),
    );
    if (page instanceof RollroomError) throw page;
    return page;
  }

  /** Resolves once the directory has the room's report. @throws `unreachable` */
  async changed(roomId: string): Promise<void> {
    const answered = await new Promise<boolean>((answer) =>
      this.#event((nowMs) => this.#directory.changed(roomId, answer, nowMs)),
    );
    if (!answered) fail("unreachable", "The queue could not ask the room for its seats.");
  }

  tick(): void {
    this.#scheduledMs = Infinity;
    this.#event((nowMs) => this.#directory.tick(nowMs));
  }

  shutDown(): void {
    this.#stopped = true;
    this.#directory.shutDown();
    this.#backend.schedule(Infinity);
  }

  async #authorize(ticket: Ticket, { token, json }: TicketRequest): Promise<TicketVerdict> {
    const { name: queue, ratingWindow } = this.#queue;
    const grant = await requireAccess(this.#options, {
      action: "match",
      roomId: "",
      queue,
      token,
      data: fromJson(json),
      request: this.#requests.get(ticket) as Request,
      env: this.#backend.env,
    });
    // Data that `authorize` may yet replace at the join is left for the room to judge.
    if (grant.data !== undefined || !this.#options.authorize) {
      playerJson({ game: this.#game }, { json }, grant.data);
    }
    if (ratingWindow && grant.rating === undefined) {
      const message = `The queue "${queue}" has a ratingWindow, so the server's authorize must give a rating for the action "match".`;
      writeLog(this.#options, { level: "error", event: "authorize_failed", roomId: "", message });
      fail("unauthorized", message);
    }
    return grant;
  }

  /** Does `work` once the directory's call has returned, and gives it the outcome, or the error. */
  #later<T>(
    work: () => Awaitable<T>,
    deliver: (outcome: T | RollroomError, nowMs: number) => void,
    roomId = "",
  ): void {
    const failed = (thrown: unknown): RollroomError => {
      if (thrown instanceof RollroomError) return thrown;
      const [queue, message] = [this.#queue.name, messageOf(thrown)];
      writeLog(this.#options, { level: "warn", event: "queue_failed", roomId, queue, message });
      return new RollroomError("server_error", "The queue failed. The server's log has the cause.");
    };
    void Promise.resolve()
      .then(work)
      .catch(failed)
      .then((outcome) => this.#event((nowMs) => deliver(outcome, nowMs)));
  }

  #event(handle: (nowMs: number) => void): void {
    if (this.#stopped) return;
    handle(this.#backend.now());
    this.#reschedule();
  }

  #reschedule(): void {
    const { deadlineMs } = this.#directory;
    if (deadlineMs === this.#scheduledMs) return;
    this.#scheduledMs = deadlineMs;
    this.#backend.schedule(deadlineMs);
  }
}
