import type { Bytes } from "../../../base/bytes.ts";
import { encodeFrame } from "../../../protocol/downstream.ts";
import type { RoomContext } from "../../../room/context.ts";
import type { Events } from "../../../room/match/events.ts";
import type { Audience, Greeting } from "../../../room/mode.ts";
import { startsBatch } from "../../../room/options.ts";
import type { Seat } from "../../../room/seats/seat.ts";
import type { Seats } from "../../../room/seats/seats.ts";
import type { Emission } from "../../../sim/effect.ts";
import type { StateMode } from "../../../sim/mode.ts";
import { emptyRecord, type FrameRecord } from "../../../sim/record.ts";
import type { Member } from "../../../sim/roster.ts";
import type { Simulation } from "../../../sim/simulation.ts";
import { Broadcast, isSpectator } from "../../../stream/fan-out.ts";
import { Follower } from "../../../stream/follower.ts";
import { FrameLog } from "../../../stream/frame-log.ts";
import { Compressor } from "../../../stream/keyframe.ts";
import type { Peer } from "../../../stream/peer.ts";
import { encodeStateSnapshot, encodeUpdate, type Own } from "../wire/update.ts";
import { Baselines } from "./baselines.ts";
import { Head } from "./open-frames.ts";
import { Visibility } from "./visibility.ts";

/** One player's own stream. */
interface Feed {
  readonly seat: Seat;
  readonly lens: Baselines;
  readonly follower: Follower;
  readonly log: FrameLog;
  toldEnd: boolean;
}

const frameWith = (view?: Bytes): Bytes => encodeFrame({ record: emptyRecord(), hash: null, view });
const BLANK = /* @__PURE__ */ frameWith();

const memberOf = ({ roster }: Simulation, id: number | null): Member | undefined =>
  roster.find(({ player }) => player.id === id);

/**
 * State mode's audience. Each player has a stream of their own, from the head. Spectators share one
 * from the horizon, which a delay and relays can carry as they do any other.
 */
export class Views implements Audience {
  readonly head: Head;
  readonly #room: RoomContext;
  readonly #simulation: Simulation;
  readonly #seats: Seats;
  readonly #visibility: Visibility;
  readonly #compressor: Compressor;
  readonly #feeds = new Map<Peer, Feed>();
  readonly #spectators: Broadcast;
  /** Only while there are spectators. */
  #publicLens: Baselines | undefined;

  constructor(
    room: RoomContext,
    mode: StateMode,
    simulation: Simulation,
    seats: Seats,
    events: Events,
  ) {
    this.#room = room;
    this.#simulation = simulation;
    this.#seats = seats;
    this.#visibility = new Visibility(room.game, mode);
    this.#compressor = new Compressor(room.game.tickRate);
    this.head = new Head(simulation, seats, events, this.#witness);
    this.#spectators = new Broadcast(room, simulation.frame, () => {
      this.#publicLens ??= new Baselines(this.#visibility, simulation, null);
      return this.#snapshot(this.#publicLens);
    });
  }

  readonly #witness = (simulation: Simulation, emitted: Emission[], root: boolean): void => {
    if (root) this.#room.figures.rollbacks++;
    this.#visibility.forget();
    for (const { lens } of this.#feeds.values()) lens.hear(simulation, emitted);
  };

  /** Steps the committed simulation. */
  step(record: FrameRecord): void {
    if (!this.#spectators.watched) this.#publicLens = undefined;
    const emitted = this.head.commit(record);
    this.#publicLens?.hear(this.#simulation, emitted);
  }

  append(): void {
    const { frame, result } = this.#simulation;
    const lens = this.#publicLens;
    let view: Bytes | undefined;
    if (lens && (result !== null || startsBatch(this.#room, frame - 1, frame))) {
      lens.look(this.#simulation);
      view = encodeUpdate(frame, {
        horizon: frame,
        result,
        own: undefined,
        deltas: lens.take(frame),
      });
    }
    this.#spectators.append(view ? frameWith(view) : BLANK);
  }

  send(tick: number): void {
    this.#spectators.send();
    const { frame: horizon, result } = this.#simulation;
    const isDue = ({ log, toldEnd }: Feed): boolean => log.head < tick && !toldEnd;
    const head = [...this.#feeds.values()].some(isDue) ? this.head.at(tick) : undefined;
    for (const feed of this.#feeds.values()) {
      const { seat, lens, follower, log } = feed;
      if (head && isDue(feed)) {
        lens.look(head);
        const own = this.#own(head, seat);
        while (log.head < tick - 1) log.append(BLANK);
        log.append(
          frameWith(encodeUpdate(tick, { horizon, result, own, deltas: lens.take(horizon) })),
        );
        feed.toldEnd = result !== null;
      }
      follower.follow(log, log.head, this.#room.clock.nowMs);
      log.prune(follower.sentFrame);
    }
  }

  start(peer: Peer, greeting: Greeting): void {
    const simulation = this.#simulation;
    const member = memberOf(simulation, greeting.playerId);
    const payload = this.#visibility.payload(simulation, member?.player ?? null);
    if (isSpectator(peer)) {
      this.#spectators.start(peer, { ...greeting, payload });
      return;
    }
    const { frame, result } = simulation;
    const { player } = member as Member;
    const seat = this.#seats.get(player.id) as Seat;
    const lens = new Baselines(this.#visibility, simulation, player);
    // The new lens has yet to hear the effects of the open frames.
    this.head.retell();
    const keyframe = this.#compressor.add(frame, this.#snapshot(lens, seat));
    const follower = new Follower(peer, { ...greeting, payload, frame, snapshot: true });
    this.#feeds.set(peer, {
      seat,
      lens,
      follower,
      log: new FrameLog(frame),
      toldEnd: result !== null,
    });
    this.#room.figures.snapshotsSent++;
    follower.startFrom(keyframe, this.#room.clock.nowMs);
  }

  followerOf(peer: Peer): Follower | undefined {
    return this.#feeds.get(peer)?.follower ?? this.#spectators.followerOf(peer);
  }

  canStart(peer: Peer): boolean {
    return this.#spectators.canStart(peer);
  }

  /** Only a relay asks: a player's state is the room's word, and cannot be out of sync. */
  restart(peer: Peer): void {
    this.#spectators.restart(peer);
  }

  remove(peer: Peer): void {
    const keyframe = this.#feeds.get(peer)?.follower.keyframe;
    if (keyframe) this.#compressor.cancel(keyframe);
    this.#feeds.delete(peer);
    this.#spectators.remove(peer);
  }

  idle(): void {
    this.#spectators.idle();
  }

  pack(): void {
    this.#spectators.pack();
    this.#compressor.tick();
    for (const { follower } of this.#feeds.values()) follower.sendChunks(this.#room.clock.nowMs);
  }

  hasAll(peer: Peer): boolean {
    const feed = this.#feeds.get(peer);
    return feed ? feed.toldEnd && !feed.follower.keyframe : this.#spectators.hasAll(peer);
  }

  dispose(): void {
    this.head.dispose();
    this.#visibility.dispose();
  }

  #own(simulation: Simulation, seat: Seat): Own | undefined {
    const member = memberOf(simulation, seat.id);
    const seq = this.head.seqOf(seat, simulation);
    return member && { connected: member.player.connected, values: member.values, seq };
  }

  #snapshot(lens: Baselines, seat?: Seat): Bytes {
    const { frame, result } = this.#simulation;
    const own = seat && this.#own(this.#simulation, seat);
    const update = { horizon: frame, result, own, deltas: [lens.whole] };
    return encodeStateSnapshot({ frame, player: seat, update });
  }
}
