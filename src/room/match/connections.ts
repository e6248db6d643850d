import { fail, RollroomError } from "../../base/error.ts";
import { TokenBucket } from "../../base/token-bucket.ts";
import { encodeEarly } from "../../protocol/downstream.ts";
import type { Hint } from "../../protocol/hint.ts";
import { framesIn } from "../../protocol/limits.ts";
import type { Diagnosis, Hello, InputMessage } from "../../protocol/upstream.ts";
import type { Simulation } from "../../sim/simulation.ts";
import { HintBoard, type HintStatus } from "../../stream/hints.ts";
import type { Peer } from "../../stream/peer.ts";
import type { RoomContext } from "../context.ts";
import { HINTS_PER_SECOND } from "../limits.ts";
import type { Audience } from "../mode.ts";
import type { Seat } from "../seats/seat.ts";
import type { Journal } from "../storage/journal.ts";

export const ENDED = "This match has ended. Join another room.";

/** Everyone who is connected to a match, from their admission to the last frame that they get. */
export class Connections {
  /** With the seat of each who plays. */
  readonly peers = new Map<Peer, Seat | undefined>();
  readonly #room: RoomContext;
  readonly #simulation: Simulation;
  readonly #journal: Journal;
  readonly #audience: Audience;
  /** Admitted, and to be welcomed once a committed frame has them. */
  readonly #waiting = new Set<Peer>();
  /** Asked for a repair, and may say once what it showed. */
  readonly #repairing = new WeakSet<Peer>();
  readonly #hints: HintBoard;
  readonly #hintAllowance = new TokenBucket(HINTS_PER_SECOND / 1000, 3000);

  constructor(room: RoomContext, simulation: Simulation, journal: Journal, audience: Audience) {
    this.#room = room;
    this.#simulation = simulation;
    this.#journal = journal;
    this.#audience = audience;
    this.#hints = new HintBoard(room.settings.spectatorDelayMs);
  }

  get spectators(): number {
    return [...this.peers.values()].filter((seat) => !seat).length;
  }

  /** The frame up to which every player who is heard from has sent all their input. */
  get confirmedFrame(): number {
    let frame = Infinity;
    for (const [peer, seat] of this.peers) {
      if (seat?.connected && !this.#waiting.has(peer)) frame = Math.min(frame, seat.confirmedFrame);
    }
    return frame;
  }

  add(peer: Peer, seat: Seat | undefined): void {
    this.peers.set(peer, seat);
    this.#waiting.add(peer);
  }

  remove(peer: Peer): void {
    const seat = this.peers.get(peer);
    if (seat?.peer === peer) seat.detach();
    this.peers.delete(peer);
    this.#waiting.delete(peer);
    this.#audience.remove(peer);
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
    return this.#waiting.has(peer) ? undefined : this.peers.get(peer);
  }

  /** `originMs` is the room's time at frame 0. */
  welcome(originMs: number): void {
    const { game, settings } = this.#room;
    const { roster, result } = this.#simulation;
    for (const peer of this.#waiting) {
      const seat = this.peers.get(peer);
      if (seat && !roster.some(({ player }) => player.id === seat.id)) {
        if (result !== null) peer.close(new RollroomError("room_ended", ENDED));
        continue;
      }
      if (peer.closed || !this.#audience.canStart(peer)) continue;
      this.#waiting.delete(peer);
      this.#audience.start(peer, {
        playerId: seat?.id ?? null,
        createdAtMs: this.#journal.createdAtMs,
        epoch: this.#journal.meta.epoch,
        tickRate: game.tickRate,
        timeMs: peer.helloAtMs - originMs,
        payload: this.#journal.origin.payload,
        settledSeq: seat?.settledSeq ?? 0,
        dropped: seat?.dropped ?? [],
        confirmFrames:
          seat && settings.lateWindowFrames
            ? Math.ceil(game.tickRate / settings.sendRateHz)
            : undefined,
      });
    }
  }

  /** Tells the other players of an input before its frame does. */
  passOn(sender: Seat, { frame, patch }: InputMessage): void {
    const early = encodeEarly({ playerId: sender.id, frame, patch });
    for (const [peer, seat] of this.peers) {
      if (seat && seat !== sender && !this.#waiting.has(peer)) peer.send(early);
    }
  }

  acknowledge(peer: Peer, frame: number): void {
    this.#audience.followerOf(peer)?.acknowledge(frame);
  }

  repair(peer: Peer, frame: number): void {
    if (!this.#audience.followerOf(peer)) return;
    // Frame 0 has no hash to differ: that is a relay, renewing the snapshot that it keeps.
    if (frame > 0) {
      this.#repairing.add(peer);
      this.#room.figures.desyncs++;
      this.#room.log("warn", "desync", { frame, playerId: this.peers.get(peer)?.id ?? null });
    }
    this.#audience.restart(peer);
  }

  diagnosed(peer: Peer, { frame, comparedFrame, differences }: Diagnosis): void {
    if (!this.#repairing.delete(peer)) return;
    const playerId = this.peers.get(peer)?.id ?? null;
    this.#room.log("warn", "desync_explained", { frame, playerId, comparedFrame, differences });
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
    const wanted = this.peers.size && this.#hintAllowance.afford(1, this.#room.clock.nowMs);
    return wanted ? this.#hints.post(hint, frame) : "shed";
  }

  /** After the frames, which they must never hold up. */
  sendHints(): void {
    if (this.#hints.empty) return;
    for (const peer of this.peers.keys()) {
      const follower = this.#audience.followerOf(peer);
      if (follower) this.#hints.tell(follower);
    }
    const { game, settings } = this.#room;
    this.#hints.prune(this.#simulation.frame - framesIn(settings.spectatorDelayMs, game.tickRate));
  }

  /** After the end of the match. */
  closeFinished(): void {
    for (const peer of this.peers.keys()) if (this.#audience.hasAll(peer)) peer.close();
  }
}
