// Reading each frame from each socket would cost as much as the server pays to send it. So in each
// room only the player who came last, and so is sent each frame last, reads at once. That one times
// the frames and keeps the room's clock. The others take what has gathered, twice a second.
import { type Identity, identityOf } from "../../protocol/identity.ts";
import type { Game } from "../../sim/game-types.ts";
import { RoomClock } from "./room-clock.ts";
import { Tally } from "./tally.ts";

const TICK_MS = 4;
/** For this long after one of a room's sockets is lost all read at once, since theirs may be next. */
const ALERT_MS = 1000;

/** A client in a crowd. */
export interface Member {
  /** Whether it has a seat and the state, on a socket that is open. */
  readonly plays: boolean;
  /** For heartbeats, reconnecting and reading. It is called at least once a frame. */
  tick(nowMs: number): void;
  /** A frame has begun, and an input that leaves now is for `frame`. */
  play(frame: number): void;
  leave(): void;
}

/** Those of a crowd who are in one room. */
export class Group {
  readonly members = new Set<Member>();
  readonly clock: RoomClock;
  /** The player who reads at once. */
  timed: Member | undefined;
  #alertUntilMs = 0;
  #frame = Number.NaN;

  constructor(tickRate: number) {
    this.clock = new RoomClock(tickRate);
  }

  mayReadLater(member: Member, nowMs: number): boolean {
    return member !== this.timed && !this.clock.stands && nowMs >= this.#alertUntilMs;
  }

  /** `member` has lost its socket. */
  interrupted(member: Member, nowMs: number): void {
    this.#alertUntilMs = nowMs + ALERT_MS;
    if (member === this.timed) this.timed = [...this.members].findLast((it) => it.plays);
  }

  tick(nowMs: number): void {
    const position = this.clock.position(nowMs);
    const isNewFrame = Math.floor(position) !== this.#frame;
    if (!isNewFrame && nowMs >= this.#alertUntilMs) return;
    this.#frame = Math.floor(position);
    // If this process is late, it aims at the next frame: the room must not be blamed for that.
    const addressed = Math.ceil(position - TICK_MS / this.clock.frameMs);
    for (const member of this.members) {
      if (isNewFrame && member.plays) member.play(addressed);
      member.tick(nowMs);
    }
  }
}

/** Many clients, with one timer for all of them. */
export class Crowd {
  /** Replace it to start measuring afresh. */
  tally = new Tally();
  readonly game: Game;
  readonly identity: Identity;
  readonly groups = new Map<string, Group>();
  /** Those who have lost their socket, and are trying to get back. */
  readonly away = new Set<Member>();
  readonly #timer = setInterval(() => {
    for (const group of this.groups.values()) group.tick(performance.now());
  }, TICK_MS);

  constructor(game: Game) {
    this.game = game;
    this.identity = identityOf(game);
  }

  get members(): Member[] {
    return [...this.groups.values()].flatMap(({ members }) => [...members]);
  }

  add(roomId: string, member: Member): Group {
    const group = this.groups.get(roomId) ?? new Group(this.game.tickRate);
    this.groups.set(roomId, group);
    group.members.add(member);
    return group;
  }

  remove(roomId: string, member: Member): void {
    const members = this.groups.get(roomId)?.members;
    this.away.delete(member);
    if (members?.delete(member) && !members.size) this.groups.delete(roomId);
  }

  leave(): void {
    clearInterval(this.#timer);
    for (const member of this.members) member.leave();
  }
}
