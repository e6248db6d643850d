import { fail, messageOf, RollroomError } from "../base/error.ts";
import { Moved } from "../protocol/closing.ts";
import { identityOf } from "../protocol/identity.ts";
import type { Game } from "../sim/game-types.ts";
import type { Rows } from "../storage/rows.ts";
import { RoomClock } from "./clock.ts";
import type { RoomContext } from "./context.ts";
import { noFigures } from "./figures.ts";
import { Lifecycle } from "./lifecycle.ts";
import { MAX_CATCH_UP_MS, SLEEP_TIMER_MS } from "./limits.ts";
import type { Match } from "./match/match.ts";
import type { Returner } from "./match/still-frames.ts";
import type { CreateRoomMode } from "./mode.ts";
import type { RoomSettings } from "./options.ts";
import type { RoomPort } from "./port.ts";
import { isUnused, occupancyOf } from "./reservations/answers.ts";
import type { Notice } from "./reservations/inquiry.ts";
import { Sockets } from "./sockets.ts";

/**
 * One room, with no I/O. Its events are a join (join.ts), a message (messages.ts), a call (calls.ts)
 * and the timers below. Each comes with the wall time, and acts through sockets and the port. After
 * any of them the runner reads `deadlineMs`, and calls `tick` when that has come.
 *
 * The game must have been through `prepare`.
 */
export class Room {
  /** The room has let go of everything. A host that needs it again loads a new one from storage. */
  stopped = false;
  readonly id: string;
  readonly context: RoomContext;
  readonly life: Lifecycle;
  readonly sockets: Sockets;

  constructor(
    id: string,
    game: Game,
    createMode: CreateRoomMode,
    settings: RoomSettings,
    port: RoomPort,
    rows: Rows,
    wallMs: number,
  ) {
    this.id = id;
    this.context = {
      game,
      identity: identityOf(game),
      settings,
      port,
      clock: new RoomClock(wallMs),
      figures: noFigures(),
      log: (level, event, details) => port.log(level, event, this.#withUser(details)),
    };
    this.life = new Lifecycle(id, this.context, createMode, rows);
    this.sockets = new Sockets(this.context, this.life);
  }

  get exists(): boolean {
    return this.life.exists;
  }

  /** The match has been created or restored, and is in memory. */
  get opened(): boolean {
    return !!this.life.match;
  }

  get running(): boolean {
    return !this.stopped && !!this.life.match?.running;
  }

  /** Its game has called `ctx.sleep`. The room may be running all the same, for those who are connected. */
  get asleep(): boolean {
    return !this.stopped && !!this.life.match?.sleep.asleep;
  }

  /** Since it was loaded, it has become more than a room that someone merely asked for. */
  get played(): boolean {
    return !!(this.life.match?.played || this.life.match?.ended);
  }

  get notice(): Notice {
    const occupancy = this.stopped ? null : occupancyOf(this.life);
    return { version: this.context.game.version, occupancy };
  }

  /** The wall time of the next `tick`; Infinity while the room needs no timer. */
  get deadlineMs(): number {
    if (this.stopped) return Infinity;
    const { match, reservations } = this.life;
    let next = match?.loop.deadlineMs ?? Infinity;
    // A match that makes frames looks at its sockets, reservations and chat on each anyway.
    if (next === Infinity || this.asleep)
      next = Math.min(
        next,
        reservations?.deadlineMs ?? next,
        this.sockets.deadlineMs,
        match?.connections.chatDeadlineMs ?? next,
      );
    const { clock } = this.context;
    const wakeAtMs = match?.sleep.wakeAtMs ?? Infinity;
    if (next < Infinity || wakeAtMs - clock.nowMs < SLEEP_TIMER_MS) next = Math.min(next, wakeAtMs);
    return clock.toWall(next);
  }

  /** Every event starts with this. */
  setTime(wallMs: number): void {
    const { clock, game } = this.context;
    const { match } = this.life;
    clock.advance(
      wallMs,
      match?.running && !this.asleep ? MAX_CATCH_UP_MS + 1000 / game.tickRate : Infinity,
    );
    match?.loop.keepTime();
  }

  tick(wallMs: number): void {
    if (this.stopped) return;
    this.setTime(wallMs);
    this.life.reservations?.expire();
    this.sockets.sweep();
    this.deleteIfUnused();
    if (!this.stopped) this.advance();
    if (!this.stopped) this.life.match?.connections.sendHints();
  }

  /** Keeps a deadline, runs the leaves once all seats have expired, retries deliveries, and expires the room. */
  alarm(wallMs: number): void {
    const { life } = this;
    this.setTime(wallMs);
    life.alarmed();
    if (life.match?.sleep.isUsed) this.advance();
    this.runGame((match) => {
      if (this.stopped) return;
      if (life.holdsSeats && wallMs >= match.sleep.abandonedAtMs) match.loop.abandon();
      if (match.seats.all.every((seat) => seat.gone)) match.loop.runLeaves();
    });
    this.#deliverAll();
    if (life.isOld && !life.owes) this.delete("expired");
    else life.setAlarm();
  }

  /** A call of `onEffect` or `onEnd` has come back. */
  delivered(kind: "effect" | "end", succeeded: boolean, wallMs: number): void {
    if (this.stopped) return;
    this.setTime(wallMs);
    this.life.delivered(kind, succeeded);
  }

  /** A call of `onMessage` has come back. */
  reviewed(decide: () => void, wallMs: number): void {
    if (this.stopped) return;
    this.setTime(wallMs);
    decide();
  }

  /** Stores all there is and sends everyone away to come back. */
  shutDown(wallMs: number): void {
    if (this.stopped) return;
    this.setTime(wallMs);
    this.runGame((match) => match.loop.commitPending());
    this.save();
    this.stop(new RollroomError("restarting", "The server is restarting."));
  }

  /**
   * The same, for a room that goes on elsewhere at once. Its pages get every frame, and each seat's
   * progress is stored, so the epoch goes on and they send again what was not applied.
   */
  handOver(wallMs: number): void {
    if (this.stopped) return;
    this.setTime(wallMs);
    this.runGame((match) => match.loop.handOver());
    if (!this.stopped) this.stop(new Moved());
  }

  /** Makes and sends the frames that are due. */
  advance(): void {
    const { running, life } = this;
    const [frame, wasSaved] = [life.match?.clock.head, life.match?.sleep.isSaved];
    this.runGame((match) => match.loop.advance());
    if (this.stopped) return;
    life.deliver();
    const { clock, sleep } = life.match ?? {};
    const hasMoved = sleep?.isUsed && (clock?.head !== frame || sleep.isSaved !== wasSaved);
    if (hasMoved || running !== this.running) life.setAlarm();
  }

  /** Opens the match, for a change to it. @throws as opening does, or `game_error` */
  resume(returner?: Returner): Match {
    const match = this.life.open();
    if (!match.loop.isRestored) return match;
    this.runGame(() => match.loop.resume(returner));
    if (this.stopped) fail("game_error", "The game threw. The server's log has the cause.");
    return match;
  }

  /** In an empty room, makes the frames for the seats that are gone. */
  runLeaves(): void {
    if (this.running || this.asleep) return;
    this.runGame((match) => match.loop.runLeaves());
    if (this.stopped) return;
    this.life.deliver();
    this.life.setAlarm();
  }

  /** Makes the leaves and the calls that are due, without waiting for the alarm. */
  settle(): void {
    this.runLeaves();
    this.#deliverAll();
  }

  /** Every entry of the log that names a player names their user too. */
  #withUser(details: { playerId?: number | null } | undefined): object | undefined {
    return details?.playerId ? { ...details, ...this.life.userOf(details.playerId) } : details;
  }

  #deliverAll(): void {
    const { life } = this;
    // The state that effects wait for is stored as a restored match is taken up.
    if (!this.stopped && life.deliveries?.effects.waitForState)
      this.runGame((it) => it.loop.resume());
    if (!this.stopped) life.deliver();
  }

  /** Whatever goes wrong in the game stops the room, with the frames before it stored. */
  runGame(work: (match: Match) => unknown): void {
    const { match } = this.life;
    try {
      if (match) work(match);
    } catch (thrown) {
      if (!(thrown instanceof RollroomError)) throw thrown;
      const { log, game } = this.context;
      const frame = match?.simulation.frame;
      const message =
        thrown.code === "game_error" ? thrown.message : `On frame ${frame}: ${messageOf(thrown)}`;
      log("error", "game_error", { frame, message, stack: Object(thrown.cause).stack });
      this.life.saveCommittedFrames();
      // What the game threw may quote what it hides.
      const vague = `The game threw on frame ${frame}. The server's log has the cause.`;
      this.stop(new RollroomError("game_error", game.mode.hidesState ? vague : message));
    }
  }

  save(): void {
    if (!this.stopped) this.runGame((match) => match.running && match.durability.secureMatch());
  }

  deleteIfUnused(): void {
    if (!this.stopped && isUnused(this.life)) this.delete("expired");
  }

  delete(event: "expired" | "deleted"): void {
    this.context.port.erase();
    this.context.log("info", event);
    // Someone who is just joining an expiring room may come back and find a new one.
    const code = event === "expired" ? "restarting" : "room_deleted";
    this.stop(new RollroomError(code, `The room was ${event}.`));
  }

  /** Closes every socket, and stores nothing more. */
  stop(error: RollroomError): void {
    this.sockets.closeAll(error);
    this.unload();
  }

  /** Frees the game's state, for a host that is about to forget the room. */
  unload(): void {
    this.stopped = true;
    this.life.match?.dispose();
  }
}
