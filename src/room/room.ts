import { malformed } from "../base/bytes.ts";
import { fail, messageOf, RollroomError } from "../base/error.ts";
import type { Steps } from "../base/steps.ts";
import { encodePong } from "../protocol/downstream.ts";
import type { Hint } from "../protocol/hint.ts";
import { checkIdentity, identityOf } from "../protocol/identity.ts";
import {
  CONFIRM,
  DIAGNOSIS,
  HELLO,
  type Hello,
  INPUT,
  LEAVE,
  PING,
  REPAIR,
  SNAPSHOT_REQUEST,
  type Upstream,
} from "../protocol/upstream.ts";
import type { Game } from "../sim/game-types.ts";
import type { ReplayPlan } from "../storage/export-replay.ts";
import type { HintStatus } from "../stream/hints.ts";
import { Peer } from "../stream/peer.ts";
import type { Socket } from "../stream/transport.ts";
import { RoomClock } from "./clock.ts";
import type { RoomContext } from "./context.ts";
import { noFigures, type RoomFigures } from "./figures.ts";
import { Lifecycle, type NewRoom } from "./lifecycle.ts";
import { MAX_CATCH_UP_MS, MAX_STRANGERS } from "./limits.ts";
import type { EventReceipt, ServerEvent } from "./match/events.ts";
import type { Match } from "./match/match.ts";
import { type RoomStatus, statusOf } from "./match/status.ts";
import type { CreateRoomMode } from "./mode.ts";
import type { RoomSettings } from "./options.ts";
import type { RoomPort, Rows } from "./port.ts";
import { isUnused, occupancyOf } from "./reservations/answers.ts";
import { kindOf, LOBBY_CALLS, type LobbyAnswer, type LobbyCall } from "./reservations/calls.ts";
import type { Placement, RoomKind } from "./reservations/inquiry.ts";
import { sameSecret } from "./seats/admission.ts";
import type { Grant } from "./seats/grant.ts";
import type { KickReceipt, KickRequest } from "./seats/kicks.ts";
import { playerJson } from "./seats/seats.ts";

/** A host's answer to a hello: a refusal, or a yes with what it vouches for. */
export type Verdict = RollroomError | Grant;

/**
 * One room, with no I/O: each method takes an event and the wall time, and acts through sockets
 * and the port. After any of them the host reads `deadlineMs`, and calls `tick` when it has come.
 *
 * The game must have been through `prepare`.
 */
export class Room {
  /** The room has let go of everything. A host that needs it again loads a new one from storage. */
  stopped = false;
  readonly #id: string;
  readonly #room: RoomContext;
  readonly #life: Lifecycle;
  /** In order of arrival. */
  readonly #peers = new Set<Peer>();

  constructor(
    id: string,
    game: Game,
    createMode: CreateRoomMode,
    settings: RoomSettings,
    port: RoomPort,
    rows: Rows,
    wallMs: number,
  ) {
    this.#id = id;
    this.#room = {
      game,
      identity: identityOf(game),
      settings,
      port,
      clock: new RoomClock(wallMs),
      figures: noFigures(),
      log: (level, event, details) => port.log({ level, event, roomId: id, ...details }),
    };
    this.#life = new Lifecycle(id, this.#room, createMode, rows);
  }

  get exists(): boolean {
    return this.#life.exists;
  }

  get running(): boolean {
    return !this.stopped && !!this.#life.match?.running;
  }

  /** Undefined until the room has been opened, or created. */
  get match(): Pick<Match, "played" | "ended" | "seats"> | undefined {
    return this.#life.match;
  }

  get seed(): string | undefined {
    return this.#life.seed;
  }

  get placement(): Placement | undefined {
    return this.#life.journal?.meta.placement;
  }

  get kind(): RoomKind {
    return kindOf(this.#life);
  }

  /** The seats that the room's queue could fill, or null while it should leave the room out. */
  get vacancy(): number | null {
    return this.stopped ? null : (occupancyOf(this.#life)?.free ?? null);
  }

  get figures(): RoomFigures {
    return this.#room.figures;
  }

  /** An estimate of the memory that the room holds. */
  get heldBytes(): number {
    return this.stopped ? 0 : this.#life.heldBytes;
  }

  /** The wall time of the next `tick`; Infinity while the room needs no timer. */
  get deadlineMs(): number {
    if (this.stopped) return Infinity;
    let next = this.#life.match?.deadlineMs ?? Infinity;
    // A running match looks at its sockets and reservations every frame anyway.
    if (next === Infinity) {
      next = this.#life.reservations?.deadlineMs ?? next;
      for (const peer of this.#peers) next = Math.min(next, peer.deadlineMs);
    }
    return this.#room.clock.toWall(next);
  }

  /** The most inputs that any seat has waiting. */
  get longestQueue(): number {
    return Math.max(0, ...(this.#life.match?.seats.all.map((seat) => seat.queued) ?? []));
  }

  /** Whether a stored seat has this secret. It runs no game code. */
  hasSeat(secret: string): boolean {
    return !!this.#life.journal?.meta.seats.some((seat) => sameSecret(secret, seat.secret));
  }

  prepare(): Steps<void> {
    return this.#life.prepare();
  }

  /** @throws `room_exists`, `bad_payload` or `game_error` */
  create(request: NewRoom, wallMs: number): RoomStatus {
    this.#setTime(wallMs);
    this.#life.create(request);
    return this.status(wallMs);
  }

  /** @throws `room_not_found`, `room_incompatible` or `room_corrupt` */
  status(wallMs: number): RoomStatus {
    this.#setTime(wallMs);
    return statusOf(this.#id, this.#room, this.#life.open(), this.#life.epoch);
  }

  /** @throws `room_not_found`, `replay_unavailable`, `room_incompatible` or `room_corrupt` */
  replay(wallMs: number): ReplayPlan {
    this.#setTime(wallMs);
    return this.#life.replay();
  }

  /**
   * The event is written, and is safe once the host has made all writes durable.
   *
   * @throws `bad_event`, `rate_limited`, `room_ended`, or as `status` does.
   */
  sendEvent(event: ServerEvent, wallMs: number): EventReceipt {
    this.#setTime(wallMs);
    return this.#life.open().event(event);
  }

  /**
   * The kick is written, and is safe once the host has made all writes durable.
   *
   * @throws `player_not_found`, `rate_limited`, `room_ended`, or as `status` does.
   */
  kick(request: KickRequest, wallMs: number): KickReceipt {
    this.#setTime(wallMs);
    const receipt = this.#life.open().kick(request);
    this.#runLeaves();
    return receipt;
  }

  /** @throws `bad_hint`, or as `status` does. */
  sendHint(hint: Hint, wallMs: number): HintStatus {
    this.#setTime(wallMs);
    return this.#life.open().connections.post(hint);
  }

  /** What the call changed is written, and is safe once the host has made all writes durable. */
  answerLobby<Call extends LobbyCall>(call: Call, wallMs: number): LobbyAnswer<Call> {
    this.#setTime(wallMs);
    const answer = LOBBY_CALLS[call.name](this.#room, this.#life, call.argument as never);
    if (isUnused(this.#life)) this.delete("expired");
    return answer as LobbyAnswer<Call>;
  }

  connect(socket: Socket, wallMs: number): Peer {
    this.#setTime(wallMs);
    const { game, figures, clock } = this.#room;
    const strangers = [...this.#peers].filter((peer) => !peer.admitted && !peer.closed);
    const oldest = strangers.at(-MAX_STRANGERS);
    if (oldest) {
      const why = `Over ${MAX_STRANGERS} sockets are waiting to join this room. Try again.`;
      oldest.close(new RollroomError("server_full", why));
      this.#forget(oldest);
    }
    const peer = new Peer(socket, game.tickRate, figures, clock.nowMs);
    this.#peers.add(peer);
    return peer;
  }

  receive(peer: Peer, data: Uint8Array | string, wallMs: number): void {
    this.#forPeer(peer, wallMs, () =>
      this.#dispatch(peer, peer.read(data, this.#room.clock.nowMs)),
    );
  }

  admit(peer: Peer, verdict: Verdict, wallMs: number): void {
    this.#forPeer(peer, wallMs, () => {
      if (verdict instanceof RollroomError) throw verdict;
      const match = this.#matchFor(peer.hello as Hello, verdict.data);
      // A newcomer must not inherit what follows from the leaves of seats that have expired.
      if (!match.seats.find(peer.hello as Hello, verdict)) this.#runLeaves();
      if (this.stopped) return;
      for (const { peer: each, grant } of this.#life.reservations?.arrive(peer, verdict) ?? []) {
        this.#forPeer(each, wallMs, () => {
          match.admit(each, each.hello as Hello, grant);
          each.admitted = true;
          each.heardAtMs = this.#room.clock.nowMs;
        });
      }
      if (!match.running) this.tick(wallMs);
    });
  }

  /** The socket closed, or broke. */
  disconnect(peer: Peer, wallMs: number): void {
    this.#forPeer(peer, wallMs, () => peer.close());
  }

  tick(wallMs: number): void {
    if (this.stopped) return;
    this.#setTime(wallMs);
    this.#life.reservations?.expire();
    for (const peer of this.#peers) {
      if (this.#room.clock.nowMs >= peer.deadlineMs) peer.close(peer.timeout);
      if (peer.closed) this.#forget(peer);
    }
    if (isUnused(this.#life)) this.delete("expired");
    else this.#advance();
  }

  /** Runs the leaves of a room whose seats have all expired, retries deliveries, and expires the room. */
  alarm(wallMs: number): void {
    const life = this.#life;
    this.#setTime(wallMs);
    life.alarmed();
    const { isOld } = life;
    this.#guarded((match) => {
      if (isOld || match.seats.all.every((seat) => seat.gone)) match.runLeaves(isOld);
    });
    if (!this.stopped) life.deliver();
    if (isOld && !life.owes) this.delete("expired");
    else life.setAlarm();
  }

  /** A call of `onEffect` or `onEnd` has come back. */
  delivered(kind: "effect" | "end", succeeded: boolean, wallMs: number): void {
    if (this.stopped) return;
    this.#setTime(wallMs);
    this.#life.delivered(kind, succeeded);
  }

  delete(event: "expired" | "deleted"): void {
    this.#room.port.erase();
    this.#room.log("info", event);
    const why = `The room was ${event}.`;
    for (const peer of this.#peers) {
      // Someone who is just joining an expiring room may come back and find a new one.
      peer.close(new RollroomError(event === "expired" ? "restarting" : "room_deleted", why));
    }
    this.unload();
  }

  /** Stores all there is. */
  save(wallMs: number): void {
    if (this.stopped) return;
    this.#setTime(wallMs);
    this.#guarded((match) => match.running && match.save(true, true));
  }

  /** Stores all there is and sends everyone away to come back. */
  shutDown(wallMs: number): void {
    if (this.stopped) return;
    this.save(wallMs);
    this.stop(new RollroomError("restarting", "The server is restarting."));
  }

  /** Closes every socket, and stores nothing more. */
  stop(error: RollroomError): void {
    for (const peer of this.#peers) peer.close(error);
    this.unload();
  }

  /** Frees the game's state, for a host that is about to forget the room. */
  unload(): void {
    this.stopped = true;
    this.#life.match?.dispose();
  }

  #dispatch(peer: Peer, message: Upstream): void {
    const { identity, port, clock, settings } = this.#room;
    const match = peer.admitted ? this.#life.match : undefined;
    if (message.type === HELLO) {
      if (settings.superseded && message.hello.version > identity.version) {
        fail(
          "version_mismatch",
          `This match began under version ${identity.version} of the game, and finishes under it. Join another room.`,
        );
      }
      checkIdentity(message.hello, identity);
      port.authorize(peer, message.hello, this.#creates(message.hello));
    } else if (message.type === PING) {
      match?.connections.acknowledge(peer, message.frame);
      peer.send(encodePong(message.sentMs, match?.timeAt(clock.nowMs) ?? 0));
    } else if (message.type === LEAVE) {
      const seat = match?.connections.peers.get(peer);
      if (seat) seat.leaving = true;
      peer.close();
    } else if (!match) {
      malformed("a message before the welcome");
    } else if (message.type === INPUT || message.type === CONFIRM) {
      if (message.type === INPUT) match.input(peer, message);
      else match.confirm(peer, message.frame);
      if (match.head > match.simulation.frame) this.#advance();
    } else if (message.type === DIAGNOSIS) {
      match.connections.diagnosed(peer, message);
    } else if (message.type === SNAPSHOT_REQUEST) {
      this.#guarded(() => match.connections.sendSnapshot(peer));
    } else if (message.type === REPAIR) {
      this.#guarded(() => match.connections.repair(peer, message.frame));
    }
  }

  #advance(): void {
    const { running } = this;
    this.#guarded((match) => match.advance());
    if (this.stopped) return;
    this.#life.deliver();
    if (running !== this.running) this.#life.setAlarm();
  }

  #runLeaves(): void {
    if (this.running) return;
    this.#guarded((match) => match.runLeaves());
    if (this.stopped) return;
    this.#life.deliver();
    this.#life.setAlarm();
  }

  #creates(hello: Hello): boolean {
    return !this.exists && this.#room.settings.autoCreate && !hello.returning && !hello.noCreate;
  }

  #matchFor(hello: Hello, trusted: unknown): Match {
    const { game } = this.#room;
    if (!this.#creates(hello)) return this.#life.open();
    // A join that will be refused must not leave a room behind.
    if (hello.role === "player") playerJson(this.#room, hello, trusted);
    try {
      return this.#life.create({});
    } catch (thrown) {
      if (!(thrown instanceof RollroomError && thrown.code === "bad_payload")) throw thrown;
      return fail(
        "bad_payload",
        `"${game.name}" needs a payload, so create the room with POST /rooms first. ${thrown.message}`,
      );
    }
  }

  /** Whatever goes wrong with one socket closes that socket alone. */
  #forPeer(peer: Peer, wallMs: number, work: () => void): void {
    if (this.stopped || peer.closed) return;
    this.#setTime(wallMs);
    try {
      work();
    } catch (thrown) {
      if (!(thrown instanceof RollroomError)) throw thrown;
      peer.close(thrown);
    }
    if (peer.closed) this.#forget(peer);
  }

  /** Whatever goes wrong in the game stops the room, with the frames before it stored. */
  #guarded(work: (match: Match) => unknown): void {
    const { match } = this.#life;
    try {
      if (match) work(match);
    } catch (thrown) {
      if (!(thrown instanceof RollroomError)) throw thrown;
      const frame = match?.simulation.frame;
      const message =
        thrown.code === "game_error" ? thrown.message : `On frame ${frame}: ${messageOf(thrown)}`;
      this.#room.log("error", "game_error", { frame, message, stack: Object(thrown.cause).stack });
      this.#life.saveCommittedFrames();
      // What the game threw may quote what it hides.
      const vague = `The game threw on frame ${frame}. The server's log has the cause.`;
      this.stop(new RollroomError("game_error", this.#room.game.mode.hidesState ? vague : message));
    }
  }

  #forget(peer: Peer): void {
    const { match } = this.#life;
    if (this.#peers.delete(peer) && peer.error) {
      const { code, message } = peer.error;
      const details = { code, message, playerId: match?.connections.peers.get(peer)?.id };
      this.#room.log(code === "game_error" ? "error" : "info", "socket_closed", details);
    }
    match?.connections.remove(peer);
  }

  #setTime(wallMs: number): void {
    const { clock, game } = this.#room;
    const running = this.#life.match?.running;
    clock.advance(wallMs, running ? MAX_CATCH_UP_MS + 1000 / game.tickRate : Infinity);
    this.#life.match?.limitLag();
  }
}
