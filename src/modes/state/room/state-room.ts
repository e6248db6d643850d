import type { Bytes } from "../../../base/bytes.ts";
import type { CommittedFrame } from "../../../protocol/record-codec.ts";
import type { Arrival, MatchParts, RoomMode } from "../../../room/mode.ts";
import { startsBatch } from "../../../room/options.ts";
import type { Seat } from "../../../room/seats/seat.ts";
import type { Emission } from "../../../sim/effect.ts";
import type { Player } from "../../../sim/game-types.ts";
import { withExactMath } from "../../../sim/math/scope.ts";
import { type FrameRecord, NO_RECORD } from "../../../sim/record.ts";
import { memberOf, presenceOf } from "../../../sim/roster.ts";
import type { Simulation } from "../../../sim/simulation.ts";
import { asksToSleep } from "../../../sim/sleep.ts";
import { FanOut, type Greeting } from "../../../stream/fan-out.ts";
import type { Follower } from "../../../stream/follower.ts";
import type { Peer } from "../../../stream/peer.ts";
import { SharedKeyframes } from "../../../stream/shared-keyframes.ts";
import type { StateMode } from "../mode.ts";
import { Chunks } from "../wire/chunks.ts";
import {
  encodeStateSnapshot,
  type OwnInput,
  type StateUpdate,
  writeUpdate,
} from "../wire/update.ts";
import { Baselines } from "./baselines.ts";
import { OpenFrames } from "./open-frames.ts";
import { Visibility } from "./visibility.ts";
import { VisiblePayloads } from "./visible-payloads.ts";

/** What is kept for a player's socket, which has a stream to itself. */
interface PlayerStream {
  readonly seat: Seat;
  readonly baselines: Baselines;
  readonly keyframes: SharedKeyframes;
  readonly stream: FanOut;
  toldEnd: boolean;
}

/** Fills the frames between two updates, since a stream's frames carry no numbers. */
const BLANK: CommittedFrame = { record: NO_RECORD, hash: null };

/**
 * The room's half of state mode. Each player has a stream of their own, of what they may see at the
 * head. Spectators share one from the horizon, which a delay and relays carry as they do any other.
 */
export class StateRoom implements RoomMode {
  readonly #match: MatchParts;
  readonly #visibility: Visibility;
  /** With a late window spectators are shown other frames, which would break the players' series. */
  readonly #spectatorVisibility: Visibility;
  readonly #payloads: VisiblePayloads;
  readonly #openFrames: OpenFrames;
  readonly #chunks = new Chunks();
  readonly #players = new Map<Peer, PlayerStream>();
  readonly #spectators: FanOut;
  /** Kept only while there are spectators. */
  #spectatorBaselines: Baselines | undefined;

  constructor(match: MatchParts, mode: StateMode) {
    const { room, simulation, seats, events, compressor } = match;
    this.#match = match;
    this.#visibility = new Visibility(room.game, mode);
    this.#spectatorVisibility = room.settings.lateWindowFrames
      ? new Visibility(room.game, mode)
      : this.#visibility;
    this.#payloads = new VisiblePayloads(this.#visibility, compressor);
    this.#openFrames = new OpenFrames(simulation, seats, events, this.#frameMade);
    this.#spectators = new FanOut({
      tickRate: room.game.tickRate,
      frame: simulation.frame,
      keyframes: new SharedKeyframes(compressor, simulation, () => {
        this.#spectatorBaselines ??= new Baselines(this.#spectatorVisibility, simulation, null);
        return this.#snapshot(this.#spectatorBaselines);
      }),
      spectatorDelayMs: room.settings.spectatorDelayMs,
    });
  }

  readonly #frameMade = (simulation: Simulation, emitted: Emission[], again: boolean): void => {
    if (again) this.#match.room.figures.rollbacks++;
    this.#visibility.forget();
    const tell = (): void => {
      for (const { baselines } of this.#players.values()) baselines.frameMade(simulation, emitted);
    };
    // One swap of `Math` for all the filters that may run.
    if (emitted.length || again) withExactMath(tell);
    else tell();
  };

  step(record: FrameRecord): Emission[] {
    if (!this.#spectators.watched) this.#spectatorBaselines = undefined;
    const emitted = this.#openFrames.commit(record);
    this.#spectatorBaselines?.frameMade(this.#match.simulation, emitted);
    return emitted;
  }

  publish(): void {
    const { room, simulation } = this.#match;
    const { frame, result, sleep } = simulation;
    const baselines = this.#spectatorBaselines;
    const mayBeLast = result !== null || asksToSleep(simulation);
    if (!baselines || !(mayBeLast || startsBatch(room, frame - 1, frame))) {
      this.#spectators.append(BLANK);
      return;
    }
    baselines.addDelta(simulation);
    const update = {
      horizon: frame,
      result,
      sleep,
      own: undefined,
      deltas: baselines.takeUnsent(frame),
    };
    this.#spectators.append(this.#frameWith(frame, update));
  }

  idle(): void {
    this.#spectators.idle();
  }

  send(head: number): void {
    const { nowMs } = this.#match.room.clock;
    const isDue = ({ stream, toldEnd }: PlayerStream): boolean => stream.frame < head && !toldEnd;
    const atHead = [...this.#players.values()].some(isDue) && this.#openFrames.at(head);
    this.#spectators.send(nowMs);
    if (atHead) {
      const due = [...this.#players.values()].filter(isDue);
      withExactMath(() => {
        for (const player of due) this.#appendUpdate(player, atHead, head);
      });
    }
    for (const { stream } of this.#players.values()) stream.send(nowMs);
  }

  inputQueued({ input, isNews }: Arrival): void {
    if (isNews) this.revise(input.frame);
  }

  revise(frame: number): void {
    this.#openFrames.revise(frame);
  }

  add(peer: Peer, greeting: Greeting<string>): Follower | undefined {
    const { room, simulation } = this.#match;
    if (!this.#spectators.canAdd(peer)) return undefined;
    const player = memberOf(simulation.roster, greeting.playerId)?.player ?? null;
    const payload = this.#payloads.of(simulation, player).forGreeting;
    const stream = player ? this.#openStream(peer, player) : this.#spectators;
    // The room's level may hold secrets, and a client's need not equal it.
    return stream.add(peer, { ...greeting, payload, levelHash: undefined }, room.clock.nowMs);
  }

  /** Only a relay has cause to ask: a player's state is the room's word, and cannot desync. */
  sendSnapshot(peer: Peer): void {
    this.#spectators.sendSnapshot(peer, this.#match.room.clock.nowMs);
  }

  hasAll(peer: Peer): boolean {
    const player = this.#players.get(peer);
    if (!player) return this.#spectators.isCaughtUp(peer);
    const isTold = player.toldEnd || this.#match.simulation.result === null;
    return isTold && player.stream.isCaughtUp(peer);
  }

  remove(peer: Peer): void {
    this.#players.get(peer)?.keyframes.cancel();
    this.#players.delete(peer);
    this.#spectators.followers.delete(peer);
  }

  dispose(): void {
    this.#openFrames.dispose();
    this.#visibility.dispose();
    this.#spectatorVisibility.dispose();
  }

  #openStream(peer: Peer, player: Player): FanOut {
    const { room, simulation, seats, compressor } = this.#match;
    const { frame, result } = simulation;
    const seat = seats.get(player.id) as Seat;
    const baselines = new Baselines(this.#visibility, simulation, player);
    // The new baselines have yet to hear of the effects of the open frames.
    this.#openFrames.reportAgain();
    const snapshot = (): Bytes => this.#snapshot(baselines, seat);
    const keyframes = new SharedKeyframes(compressor, simulation, snapshot);
    // The stream ends with its socket, so no one can reconnect to its past.
    const stream = new FanOut({ tickRate: room.game.tickRate, frame, keyframes, historyMs: 0 });
    this.#players.set(peer, { seat, baselines, keyframes, stream, toldEnd: result !== null });
    return stream;
  }

  #appendUpdate(player: PlayerStream, atHead: Simulation, head: number): void {
    const { seat, baselines, stream } = player;
    const { frame: horizon, result } = this.#match.simulation;
    baselines.addDelta(atHead);
    const own = this.#ownInput(atHead, seat);
    const update = {
      horizon,
      result,
      sleep: atHead.sleep,
      own,
      deltas: baselines.takeUnsent(horizon),
    };
    while (stream.frame < head - 1) stream.append(BLANK);
    stream.append(this.#frameWith(head, update));
    player.toldEnd = result !== null;
  }

  #frameWith(at: number, update: StateUpdate<Uint8Array>): CommittedFrame {
    const section = this.#chunks.write((writer) => writeUpdate(writer, at, update));
    return { record: NO_RECORD, hash: null, update: section };
  }

  #ownInput(simulation: Simulation, seat: Seat): OwnInput | undefined {
    const member = memberOf(simulation.roster, seat.id);
    const seq = this.#openFrames.seqOf(seat, simulation);
    return member && { presence: presenceOf(member.player), values: member.values, seq };
  }

  #snapshot(baselines: Baselines, seat?: Seat): Bytes {
    const { simulation } = this.#match;
    const { frame, result, sleep } = simulation;
    const own = seat && this.#ownInput(simulation, seat);
    const update = { horizon: frame, result, sleep, own, deltas: [baselines.whole] };
    return encodeStateSnapshot({ frame, player: seat, update });
  }
}
