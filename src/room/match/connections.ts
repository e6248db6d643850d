import { fail, RollroomError } from "../../base/error.ts";
import { TokenBucket } from "../../base/token-bucket.ts";
import type { ChatLine } from "../../protocol/chat.ts";
import { PROTOCOL_VERSION } from "../../protocol/header.ts";
import type { Hint } from "../../protocol/hint.ts";
import { framesIn } from "../../protocol/limits.ts";
import type { Acknowledgement, Diagnosis, Hello } from "../../protocol/upstream.ts";
import { memberOf } from "../../sim/roster.ts";
import type { Simulation } from "../../sim/simulation.ts";
import type { Journal } from "../../storage/journal.ts";
import type { Follower } from "../../stream/follower.ts";
import { HintQueue, type HintStatus } from "../../stream/hints.ts";
import { sizeOf } from "../../stream/keyframe.ts";
import type { Peer } from "../../stream/peer.ts";
import type { RoomContext } from "../context.ts";
import {
  HINTS_PER_SECOND,
  MIN_WELCOME_BYTES,
  MIN_WELCOME_MS,
  WELCOME_BYTES_PER_MS,
} from "../limits.ts";
import type { RoomMode } from "../mode.ts";
import type { Seat } from "../seats/seat.ts";

export const ENDED = "This match has ended. Join another room.";

/** Everyone who is connected to a match, from their admission to the last frame that they get. */
export class Connections {
  /** Each admitted peer, with its seat if it plays. */
  readonly peers = new Map<Peer, Seat | undefined>();
  /** Someone has been connected since the room was loaded. */
  hadPeer = false;
  readonly #room: RoomContext;
  readonly #simulation: Simulation;
  readonly #journal: Journal;
  readonly #mode: RoomMode;
  /** The peers that were welcomed. A player is, once a committed frame has their join. */
  readonly #followers = new Map<Peer, Follower>();
  /** The peers that asked for a repair. Each may say once what the repair showed. */
  readonly #repairing = new WeakSet<Peer>();
  /** Who each spectator is, where `authorize` said. */
  readonly #watchingUsers = new WeakMap<Peer, string | undefined>();
  readonly #hints: HintQueue;
  readonly #hintRate = new TokenBucket(HINTS_PER_SECOND / 1000, 3000);
  #originMs = 0;

  constructor(room: RoomContext, simulation: Simulation, journal: Journal, mode: RoomMode) {
    this.#room = room;
    this.#simulation = simulation;
    this.#journal = journal;
    this.#mode = mode;
    this.#hints = new HintQueue(room.settings.spectatorDelayMs);
  }

  get spectators(): number {
    return [...this.peers.values()].filter((seat) => !seat).length;
  }

  /** Whether someone has been admitted, and not yet welcomed. */
  get owesWelcome(): boolean {
    return this.#followers.size < this.peers.size;
  }

  /** While the match sleeps: whether someone still waits for a welcome, a snapshot or delayed frames. */
  get owesFrames(): boolean {
    return this.owesWelcome || [...this.#followers.keys()].some((peer) => !this.#mode.hasAll(peer));
  }

  /** The frame up to which every player who is heard from has sent all their input. */
  get confirmedFrame(): number {
    let frame = Infinity;
    for (const [peer, seat] of this.peers) {
      if (seat?.connected && this.#followers.has(peer))
        frame = Math.min(frame, seat.confirmedFrame);
    }
    return frame;
  }

  /** When a delayed spectator is due the next of the game's messages, in the room's time. */
  get chatDeadlineMs(): number {
    return this.#hints.chat.deadlineMs;
  }

  add(peer: Peer, seat: Seat | undefined, userId: string | undefined): void {
    this.peers.set(peer, seat);
    this.hadPeer = true;
    if (!seat) this.#watchingUsers.set(peer, userId);
  }

  /** The sockets through which a user may be watching: their own, and those of all relays. */
  watchersFor(userId: string): Peer[] {
    const mayBe = (peer: Peer) => peer.hello?.relays || this.#watchingUsers.get(peer) === userId;
    return [...this.peers.keys()].filter((peer) => peer.spectates && mayBe(peer));
  }

  remove(peer: Peer): void {
    const seat = this.peers.get(peer);
    if (seat?.peer === peer) seat.detach();
    this.peers.delete(peer);
    this.#followers.delete(peer);
    this.#mode.remove(peer);
  }

  /** A closed socket's seat may leave on the next frame, and no mode may go on filtering for it. */
  removeClosed(): void {
    for (const peer of this.peers.keys()) if (peer.closed) this.remove(peer);
  }

  /** A spectator's old socket may still look open, and must not keep its place from the new one. */
  dropSpectator({ secret, instance, attempt }: Hello): void {
    for (const [peer, seat] of this.peers) {
      const old = peer.hello as Hello;
      if (seat || old.secret !== secret || old.instance !== instance || old.attempt >= attempt)
        continue;
      peer.close(new RollroomError("restarting", "This spectator came back on another socket."));
      this.remove(peer);
    }
  }

  /** The seat of a player who was welcomed. */
  seatOf(peer: Peer): Seat | undefined {
    return this.#followers.has(peer) ? this.peers.get(peer) : undefined;
  }

  /**
   * Welcomes those who were waiting and now can be, players first. A crowd takes several calls, so
   * that it holds up no frame. `originMs` is the room's time at frame 0.
   */
  welcome(originMs: number): void {
    this.#originMs = originMs;
    if (!this.owesWelcome) return;
    const { game, settings, figures } = this.#room;
    const { roster, result, constants } = this.#simulation;
    const waiting = [...this.peers].filter(([peer]) => !(peer.closed || this.#followers.has(peer)));
    let bytesLeft = WELCOME_BYTES_PER_MS * Math.max(MIN_WELCOME_MS, 1000 / game.tickRate);
    for (const [peer, seat] of waiting.sort(([, a], [, b]) => +!a - +!b)) {
      if (seat && !memberOf(roster, seat.id)) {
        if (result !== null) peer.close(new RollroomError("room_ended", ENDED));
        continue;
      }
      if (bytesLeft <= 0) return;
      const sentBefore = figures.bytesSent;
      // First, since a page that learns of the end from the snapshot reads no further.
      seat?.receipts.send();
      const follower = this.#mode.add(peer, {
        playerId: seat?.id ?? null,
        createdAtMs: this.#journal.createdAtMs,
        epoch: this.#journal.meta.epoch,
        tickRate: game.tickRate,
        timeMs: peer.helloAtMs - originMs,
        payload: this.#journal.creation.payload,
        levelHash: constants.levelHash,
        settledSeq: seat?.settledSeq ?? 0,
        dropped: seat?.answers.dropped ?? [],
        rejected: seat?.answers.rejected.length ? seat.answers.rejected : undefined,
        lastRequestId: seat?.receipts.lastId,
        confirmFrames:
          seat && settings.lateWindowFrames
            ? Math.ceil(game.tickRate / settings.sendRateHz)
            : undefined,
      });
      if (!follower) continue;
      this.#followers.set(peer, follower);
      const unsentBytes = follower.keyframe ? sizeOf(follower.keyframe) : 0;
      bytesLeft -= Math.max(MIN_WELCOME_BYTES, figures.bytesSent - sentBefore, unsentBytes);
    }
  }

  /** Passes newly compressed chunks of a keyframe or a payload to those who wait for them. */
  sendChunks(): void {
    for (const follower of this.#followers.values()) follower.sendChunks(this.#room.clock.nowMs);
  }

  acknowledge(peer: Peer, { receivedFrame, pings }: Acknowledgement): void {
    const { game, clock } = this.#room;
    this.#followers.get(peer)?.acknowledge(receivedFrame);
    // Only pings come at a steady rate, so that the limit looks back over a steady time.
    if (!pings) return;
    const madeAtMs = this.#originMs + (receivedFrame * 1000) / game.tickRate;
    this.seatOf(peer)?.rewindLimit?.measured(clock.nowMs - madeAtMs);
  }

  /** The hash of `frame` differed on `peer`'s side. */
  repair(peer: Peer, frame: number): void {
    if (!this.#followers.has(peer)) return;
    this.#repairing.add(peer);
    this.#room.figures.desyncs++;
    this.#room.log("warn", "desync", { frame, ...this.#whoIs(peer) });
    this.sendSnapshot(peer);
  }

  sendSnapshot(peer: Peer): void {
    this.#mode.sendSnapshot(peer);
  }

  diagnosed(peer: Peer, { frame, comparedFrame, differences }: Diagnosis): void {
    if (!this.#repairing.delete(peer)) return;
    const details = { frame, ...this.#whoIs(peer), comparedFrame, differences };
    this.#room.log("warn", "desync_explained", details);
  }

  /** @throws `bad_hint` */
  post(hint: Hint): HintStatus {
    const { frame } = this.#simulation;
    if (hint.frameObserved > frame) {
      fail(
        "bad_hint",
        `hint.frameObserved is ${hint.frameObserved}, and the room has committed only ${frame}.`,
      );
    }
    const wanted = this.peers.size && this.#hintRate.afford(1, this.#room.clock.nowMs);
    return wanted ? this.#hints.post(hint, frame) : "shed";
  }

  /** One of the game's messages goes out at once, and does not wait for a frame. */
  postChat(line: ChatLine, isFor: (playerId: number | null) => boolean): void {
    this.#hints.chat.post(line, this.#room.clock.nowMs, isFor);
    this.sendHints();
  }

  /** Call it after the frames are sent, which hints and chat must never hold up. */
  sendHints(): void {
    if (this.#hints.isEmpty) return;
    const { game, settings, clock } = this.#room;
    const delayFrames = framesIn(settings.spectatorDelayMs, game.tickRate);
    this.#hints.send(this.#followers, this.#simulation.frame - delayFrames, clock.nowMs);
  }

  /** Tells those who have all of a sleeping match that they may rest. `timeMs` is the match's. */
  letRest(timeMs: number): void {
    for (const [peer, { payloadId }] of this.#followers) {
      if (!(peer.mayRest && this.#mode.hasAll(peer))) continue;
      const { role, secret, instance, attempt, relays } = peer.hello as Hello;
      peer.rest(timeMs, this.#room.clock.nowMs, {
        protocol: PROTOCOL_VERSION,
        epoch: this.#journal.meta.epoch,
        frame: this.#simulation.frame,
        hello: { role, secret, instance, attempt, relays, payloadId },
        ...this.#whoIs(peer),
      });
    }
  }

  /** After the end of the match, closes the sockets that have been sent all of it. */
  closeFinished(): void {
    for (const peer of this.#followers.keys()) if (this.#mode.hasAll(peer)) peer.close();
  }

  /** A player by their seat, and a spectator by their user. */
  #whoIs(peer: Peer): { playerId: number | null; userId: string | undefined } {
    return { playerId: this.peers.get(peer)?.id ?? null, userId: this.#watchingUsers.get(peer) };
  }
}
