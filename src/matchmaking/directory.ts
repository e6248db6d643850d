import { fail, RollroomError } from "../base/error.ts";
import { isPassing } from "../protocol/closing.ts";
import { checkIdentity, identityOf, versionMismatch } from "../protocol/identity.ts";
import {
  AGAIN,
  encodePlaced,
  encodeWaiting,
  type RoomPage,
  SEATED,
  TICKET,
  type TicketRequest,
} from "../protocol/lobby.ts";
import type { Notice, Report } from "../room/reservations/inquiry.ts";
import type { Game } from "../sim/game-types.ts";
import type { Socket } from "../stream/transport.ts";
import { MAX_FAILED_ROOMS, MAX_REFUSALS } from "./limits.ts";
import { type PageRequest, Pages } from "./pages.ts";
import type { DirectoryPort, RoomRow } from "./port.ts";
import { type Queue, windowAfter } from "./queues.ts";
import { type Request, RoomTable } from "./room-table.ts";
import { type CallerPlace, type Group, Ticket } from "./ticket.ts";
import { Tickets } from "./tickets.ts";
import { WaitingList } from "./waiting-list.ts";

/** A host's answer to a ticket: a refusal, or what `authorize` vouches for. */
export type TicketVerdict =
  RollroomError | { readonly rating?: number | undefined; readonly userId?: string | undefined };

/** How often those who wait are told how it goes, and their widened windows are tried. */
const SWEEP_MS = 1000;
/** A crowd that arrives is paired in rounds this far apart, and not once for each of them. */
const PAIR_EVERY_MS = 100;

/**
 * One queue, with no I/O: each method takes an event and the time, and acts through sockets and the
 * port. After any of them the host reads `deadlineMs`, and calls `tick` when it has come.
 *
 * All that it knows of rooms is a hint. A player is sent only to a room that has granted the seat.
 */
export class Directory {
  readonly #queue: Queue;
  /** The newest first. */
  readonly #games: readonly Game[];
  readonly #port: DirectoryPort;
  readonly #table: RoomTable;
  readonly #pages: Pages;
  /** By version, since only players of one version can play together. */
  readonly #waiting: Map<number, WaitingList>;
  readonly #tickets = new Tickets();
  #sweepAtMs = Infinity;
  #pairedAtMs = -Infinity;
  #hasNewcomers = false;

  constructor(
    queue: Queue,
    games: readonly Game[],
    port: DirectoryPort,
    rows: Iterable<readonly [string, RoomRow]>,
  ) {
    this.#queue = queue;
    this.#games = games;
    this.#waiting = new Map(games.map(({ version }) => [version, new WaitingList()]));
    this.#port = port;
    this.#table = new RoomTable(queue, games, port, rows);
    this.#pages = new Pages(this.#table);
  }

  /** The time of the next `tick`; Infinity while no one waits or looks. */
  get deadlineMs(): number {
    return Math.min(
      this.#sweepAtMs,
      this.#hasNewcomers ? this.#pairedAtMs + PAIR_EVERY_MS : Infinity,
      this.#table.deadlineMs,
      this.#pages.deadlineMs,
    );
  }

  connect(socket: Socket, from: CallerPlace, nowMs: number): Ticket {
    const ticket = new Ticket(socket, from, nowMs);
    const refusal = this.#tickets.add(ticket);
    if (refusal) ticket.close(refusal);
    else this.#sweepAtMs = Math.min(this.#sweepAtMs, nowMs + SWEEP_MS);
    return ticket;
  }

  receive(ticket: Ticket, data: Uint8Array | string, nowMs: number): void {
    this.#forTicket(ticket, nowMs, () => {
      const message = ticket.read(data, nowMs);
      if (message.type === TICKET) this.#authorize(ticket, message.ticket);
      else if (message.type === AGAIN && ticket.stage === "placed") {
        if (ticket.avoided.size < MAX_REFUSALS) ticket.avoided.add(ticket.roomId as string);
        this.#release(ticket);
        this.#enter(ticket, nowMs);
      } else if (message.type === SEATED) {
        ticket.roomId = undefined;
        this.#close(ticket);
      }
    });
  }

  admit(ticket: Ticket, verdict: TicketVerdict, nowMs: number): void {
    this.#forTicket(ticket, nowMs, () => {
      if (verdict instanceof RollroomError) throw verdict;
      ticket.rating = this.#queue.ratingWindow ? (verdict.rating ?? 0) : 0;
      ticket.userId = verdict.userId;
      // No one may be matched against themselves, or be given two seats.
      for (const earlier of this.#tickets.identify(ticket)) {
        ticket.sinceMs = Math.min(ticket.sinceMs, earlier.sinceMs);
        const why = "This player queued again, from another page or connection.";
        this.#close(earlier, new RollroomError("seat_replaced", why));
      }
      this.#listOf(ticket).check(ticket);
      this.#enter(ticket, nowMs);
    });
  }

  /** The socket closed, or broke. */
  disconnect(ticket: Ticket, nowMs: number): void {
    this.#forTicket(ticket, nowMs, () => this.#close(ticket));
  }

  /** A room's answer to `port.inquire`. */
  answered(roomId: string, answer: Report | RollroomError, nowMs: number): void {
    this.#table.answered(roomId, answer, nowMs);
    this.tick(nowMs);
  }

  /**
   * A room's free seats have changed. It says so again until `done` gets true. No room is called
   * from here, since calls between Durable Objects may nest only so deep.
   */
  noticed(roomId: string, notice: Notice, done: (isTaken: boolean) => void, nowMs: number): void {
    this.#table.noticed(roomId, notice, done, nowMs);
  }

  list(request: PageRequest, done: (page: RoomPage | RollroomError) => void, nowMs: number): void {
    const game = this.#gameOf(request.version);
    const { version = game.version } = request;
    if (version === game.version) this.#pages.ask(request, game, done, nowMs);
    else done(versionMismatch(version, game.version));
    this.tick(nowMs);
  }

  tick(nowMs: number): void {
    const sweeps = nowMs >= this.#sweepAtMs;
    if (sweeps) this.#sweep(nowMs);
    if (sweeps || (this.#hasNewcomers && nowMs >= this.#pairedAtMs + PAIR_EVERY_MS)) {
      this.#pair(nowMs);
    }
    this.#pages.tick(nowMs);
    this.#table.flush(nowMs);
  }

  /** Sends everyone away to come back. The seats that rooms hold for them stay. */
  shutDown(): void {
    const error = new RollroomError("restarting", "The server is restarting.");
    for (const ticket of this.#tickets) ticket.close(error);
  }

  /** The newest, for a version that the server does not have. */
  #gameOf(version: number | undefined): Game {
    return this.#games.find((game) => game.version === version) ?? (this.#games[0] as Game);
  }

  #listOf({ request }: Ticket): WaitingList {
    return this.#waiting.get(request.version) as WaitingList;
  }

  #authorize(ticket: Ticket, request: TicketRequest): void {
    const game = this.#gameOf(request.version);
    checkIdentity(request, identityOf(game));
    const maxParty = this.#queue.size ?? game.maxPlayers;
    if ((request.party?.size ?? 1) > maxParty) {
      fail("bad_option", `party.size must be at most ${maxParty}, the size of a match.`);
    }
    if (maxParty > game.maxPlayers)
      throw versionMismatch(game.version, this.#gameOf(undefined).version);
    ticket.request = request;
    ticket.stage = "authorizing";
    this.#port.authorize(ticket, request);
  }

  #enter(ticket: Ticket, nowMs: number): void {
    const overdue = ticket.outOfTime(nowMs);
    if (overdue) throw overdue;
    this.#port.checkRoomRate(ticket.address);
    this.#wait(ticket);
    if (ticket.stage === "waiting") this.#tellProgress([ticket], nowMs);
  }

  #wait(ticket: Ticket): void {
    ticket.stage = "waiting";
    const group = this.#listOf(ticket).gather(ticket);
    if (group && this.#queue.size) {
      this.#listOf(ticket).hold(group);
      this.#hasNewcomers = true;
    } else if (group) {
      const [request, { region, refusals }] = [this.#request([group]), group[0]];
      const avoided = group.flatMap((member) => [...member.avoided]);
      if (refusals >= MAX_REFUSALS || !this.#table.reserve(request, region, avoided)) {
        this.#makeRoom(request, group);
      }
    }
  }

  #pair(nowMs: number): void {
    const { size, ratingWindow } = this.#queue;
    if (!size) return;
    this.#hasNewcomers = false;
    this.#pairedAtMs = nowMs;
    for (const list of this.#waiting.values()) {
      for (const match of list.takeMatches(size, ratingWindow, nowMs)) {
        this.#makeRoom(this.#request(match), match.flat());
      }
    }
  }

  /** The room goes near the first of its players. */
  #makeRoom(request: Request, tickets: readonly Ticket[]): void {
    for (const address of new Set(tickets.map((it) => it.address))) this.#port.countRoom(address);
    this.#table.reserveInNewRoom(request, (tickets[0] as Ticket).region);
  }

  #request(groups: readonly Group[]): Request {
    const tickets = groups.flat();
    for (const ticket of tickets) ticket.stage = "reserving";
    const staying = (): Ticket[] => tickets.filter(({ stage }) => stage === "reserving");
    return {
      seats: groups.flatMap((group, i) =>
        group.map(({ request }) => ({ key: request.key, party: group.length > 1 ? i : undefined })),
      ),
      version: (tickets[0] as Ticket).request.version,
      players: tickets.map(({ userId, rating }) => ({
        userId,
        rating: this.#queue.ratingWindow && rating,
      })),
      granted: (roomId, placedAtMs) => {
        const left = tickets.find(({ stage }) => stage === "closed");
        if (left) this.#table.release(roomId, left.request.key);
        for (const ticket of staying()) {
          if (left) this.#wait(ticket);
          else {
            Object.assign(ticket, {
              stage: "placed",
              roomId,
              placedAtMs,
              refusals: 0,
              failures: 0,
            });
            ticket.socket.send(encodePlaced(roomId));
          }
        }
      },
      denied: (error) => {
        const isFinal = error && (error.code === "server_full" || !isPassing(error.code));
        for (const ticket of staying()) {
          ticket.refusals++;
          if (isFinal || (error && ++ticket.failures >= MAX_FAILED_ROOMS))
            this.#close(ticket, error);
          else this.#wait(ticket);
        }
      },
    };
  }

  #sweep(nowMs: number): void {
    for (const ticket of this.#tickets) {
      const error = ticket.overdue(nowMs);
      if (error) this.#close(ticket, error);
    }
    this.#sweepAtMs = this.#tickets.size ? nowMs + SWEEP_MS : Infinity;
    this.#tellProgress(this.#tickets, nowMs);
  }

  /** It is the socket's heartbeat too, so those who are on their way to a room get it as well. */
  #tellProgress(tickets: Iterable<Ticket>, nowMs: number): void {
    const { size, ratingWindow } = this.#queue;
    for (const ticket of tickets) {
      if (ticket.stage === "new" || ticket.stage === "authorizing") continue;
      const waitedMs = Math.round(nowMs - ticket.sinceMs);
      ticket.socket.send(
        encodeWaiting({
          waitedMs,
          players: Math.max(1, this.#listOf(ticket).length),
          size,
          ratingWindow: ratingWindow && Math.round(windowAfter(ratingWindow, waitedMs)),
          missing: this.#listOf(ticket).missing(ticket),
        }),
      );
    }
  }

  #release(ticket: Ticket): void {
    if (ticket.roomId) this.#table.release(ticket.roomId, ticket.request.key);
    ticket.roomId = undefined;
  }

  #close(ticket: Ticket, error?: RollroomError): void {
    const { stage } = ticket;
    this.#tickets.delete(ticket);
    if (!this.#tickets.size) this.#sweepAtMs = Infinity;
    ticket.close(error);
    if (stage === "new") return;
    this.#release(ticket);
    for (const member of this.#listOf(ticket).remove(ticket)) this.#wait(member);
  }

  /** Whatever goes wrong with one socket closes that socket alone. */
  #forTicket(ticket: Ticket, nowMs: number, work: () => void): void {
    if (ticket.stage === "closed") return;
    try {
      work();
    } catch (thrown) {
      if (!(thrown instanceof RollroomError)) throw thrown;
      this.#close(ticket, thrown);
    }
    this.tick(nowMs);
  }
}
