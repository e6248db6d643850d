import { backoffMs } from "../../base/backoff.ts";
import { fromJson } from "../../base/json.ts";
import type { StoredSeat } from "../../storage/documents.ts";
import type { Journal } from "../../storage/journal.ts";
import type { StoredRoom } from "../../storage/stored-room.ts";
import type { RoomContext } from "../context.ts";
import { DELIVERY_BACKOFF } from "../limits.ts";
import { EffectQueue } from "./effect-queue.ts";
import { Leavers } from "./leavers.ts";
import { Players } from "./players.ts";

/** The alarm that guards effects against a crash. Setting it is a write, so it is not set often. */
const EFFECTS_ALARM_MS = 5000;

/** A call of the server's code: one at a time, and after a failure none until its retry is due. */
class Attempts {
  busy = false;
  /** Zero unless the last call failed. */
  retryAtMs = 0;
  /** When the run of failures began. A room that was just loaded does not know. */
  failingSinceMs: number | undefined;
}

/** The retries so far follow from how long they have taken, so there is no count to store. */
function retryTime(nowMs: number, sinceMs: number): number {
  const retries = Math.log2(Math.max(1, (nowMs - sinceMs) / DELIVERY_BACKOFF.firstMs));
  return nowMs + Math.round(backoffMs(DELIVERY_BACKOFF, retries));
}

/**
 * What a room owes the server's code: its effects in order, and then its end. It runs no game code,
 * so a room that cannot be opened still delivers. Effects that keep failing do not hold up the end.
 */
export class Deliveries {
  readonly players: Players;
  readonly effects: EffectQueue;
  readonly leavers: Leavers;
  /** Called before something that is owed is written, so that no crash leaves it with no alarm. */
  readonly setAlarm: () => void;
  readonly #roomId: string;
  readonly #room: RoomContext;
  readonly #journal: Journal;
  readonly #attempts = { effect: new Attempts(), end: new Attempts() };

  constructor(
    roomId: string,
    room: RoomContext,
    journal: Journal,
    from: StoredRoom,
    setAlarm: () => void,
  ) {
    this.setAlarm = setAlarm;
    this.#roomId = roomId;
    this.#room = room;
    this.#journal = journal;
    this.players = new Players(room, journal, from.formerPlayers);
    this.effects = new EffectQueue(room, journal, from.effects, setAlarm);
    this.#attempts.effect.failingSinceMs = this.effects.oldestAtMs;
    this.leavers = new Leavers(room.clock);
    if (this.retryAtMs === Infinity) return;
    // Which of them the calls from before the restart are for is not stored.
    for (const { userId } of from.formerPlayers) {
      if (userId !== undefined) this.leavers.add(userId, journal.frame);
    }
  }

  /** The match has ended, and the server's code, if there is any, has yet to be tried with that. */
  get isEndUntried(): boolean {
    const hasFailed = this.#attempts.end.failingSinceMs !== undefined;
    return this.#room.port.backend.wantsPlayers && !!this.#owedEnd && !hasFailed;
  }

  /** Call it before `seats` replace the stored ones. Whoever is not among them leaves by `frame`. */
  noteLeavers(seats: readonly StoredSeat[], frame: number): void {
    for (const { userId } of this.players.noteLeavers(seats)) {
      if (userId !== undefined) this.leavers.add(userId, frame);
    }
  }

  /** The wall time at which to look again; Infinity if nothing is owed. */
  get retryAtMs(): number {
    const { wallMs } = this.#room.clock;
    const { effect, end } = this.#attempts;
    const endAtMs = this.#owedEnd?.atMs;
    return Math.min(
      this.effects.oldestAtMs === undefined
        ? Infinity
        : effect.retryAtMs ||
            Math.max(wallMs + EFFECTS_ALARM_MS, retryTime(wallMs, effect.failingSinceMs ?? wallMs)),
      endAtMs === undefined ? Infinity : end.retryAtMs || retryTime(wallMs, endAtMs),
    );
  }

  /** The alarm has come, so what failed is tried again once its time is up. */
  retry(): void {
    const { wallMs } = this.#room.clock;
    for (const attempts of Object.values(this.#attempts)) {
      // A time that is further off than any wait comes from a clock that was set back.
      const leftMs = attempts.retryAtMs - wallMs;
      if (leftMs < 1 || leftMs > DELIVERY_BACKOFF.maxMs) attempts.retryAtMs = 0;
    }
  }

  /** Starts the calls that are due. `isRefused`: today's game cannot open the room, to store its state. */
  send(isRefused: boolean): void {
    const { backend } = this.#room.port;
    const attempts = this.#attempts;
    const roomId = this.#roomId;
    this.leavers.update(this.#wereTried);
    const effect = !attempts.effect.busy && !attempts.effect.retryAtMs && this.effects.peek();
    if (effect && (isRefused || this.effects.isFinal(effect))) {
      const { name, epoch, frame, index, data } = effect;
      const key = [this.#matchKey, epoch, frame, index].join("/");
      attempts.effect.busy = true;
      backend.deliverEffect(name, { roomId, frame, data, key, players: this.players.all });
    }
    const end = this.#owedEnd;
    if (!end || attempts.effect.busy || attempts.end.busy || attempts.end.retryAtMs) return;
    this.#journal.flush({ gated: true });
    attempts.end.busy = true;
    const { frame, result } = end;
    const queue = this.#journal.meta.placement?.queue;
    backend.deliverEnd({
      roomId,
      frame,
      result: fromJson(result),
      key: this.#matchKey,
      ...(queue && { queue }),
      players: this.players.all,
    });
  }

  /** A call that `send` started has come back. */
  finished(kind: "effect" | "end", succeeded: boolean): void {
    const { wallMs } = this.#room.clock;
    const attempts = this.#attempts[kind];
    const end = this.#owedEnd;
    attempts.busy = false;
    if (!succeeded) {
      attempts.failingSinceMs ??= kind === "end" && end ? end.atMs : wallMs;
      attempts.retryAtMs = retryTime(wallMs, attempts.failingSinceMs);
    } else if (kind === "effect") {
      attempts.failingSinceMs = undefined;
      this.effects.shift();
    } else if (end) {
      this.#journal.update({ end: { ...end, delivered: true } });
      this.#journal.flush({ gated: false });
    }
  }

  /** An effect that fails holds back the later ones, which counts as a try of them all. */
  readonly #wereTried = (frame: number): boolean => {
    if (this.#journal.meta.end) return !this.isEndUntried;
    const hasFailed = !!this.#attempts.effect.retryAtMs;
    return frame <= this.#journal.frame && (hasFailed || frame < this.effects.oldestFrame);
  };

  get #matchKey(): string {
    return `${this.#roomId}/${Math.floor(this.#journal.createdAtMs)}`;
  }

  get #owedEnd(): Journal["meta"]["end"] {
    const { end } = this.#journal.meta;
    return end?.delivered ? null : end;
  }
}
