import { malformed } from "../../base/bytes.ts";
import { fail, RollroomError } from "../../base/error.ts";
import { fromJson, toJson } from "../../base/json.ts";
import {
  framesIn,
  MAX_AHEAD_MS,
  MAX_INPUT_AGE_MS,
  MAX_UNSETTLED_MS,
  QUIET_MS,
} from "../../protocol/limits.ts";
import type { Hello, InputMessage } from "../../protocol/upstream.ts";
import { applyPatch, type Values } from "../../sim/input/layout.ts";
import { takeInput } from "../../sim/input/queue.ts";
import { MAX_COMMAND_BYTES } from "../../sim/limits.ts";
import { type FrameRecord, recordInput } from "../../sim/record.ts";
import type { Member } from "../../sim/roster.ts";
import { parseCommand } from "../../sim/simulation.ts";
import type { SeatProgress, StoredSeat } from "../../storage/documents.ts";
import type { Peer } from "../../stream/peer.ts";
import type { RoomContext } from "../context.ts";
import { PLAYED_AFTER_MS } from "../limits.ts";
import { trimJson } from "../trim.ts";
import { Answers, type Failure, type QueuedInput } from "./answers.ts";
import type { Grace } from "./grace.ts";
import { Receipts } from "./receipts.ts";
import { RewindLimit } from "./rewind-limit.ts";

export const replaced = (): RollroomError =>
  new RollroomError("seat_replaced", "This seat was resumed from another page or connection.");

/** One player's place in the room. It outlives sockets, and turns their inputs into records. */
export class Seat {
  readonly id: number;
  readonly slot: number;
  readonly json: string;
  readonly party: number | undefined;
  secret: string;
  userId: string | undefined;
  peer: Peer | undefined;
  /** Null while a socket is attached. */
  awaySinceMs: number | null;
  /** The player said goodbye. The seat goes once its last inputs are applied. */
  leaving = false;
  /** The game must hear of this player's join, even if the goodbye comes before its frame. */
  owesJoin = false;
  settledSeq = 0;
  /** The player has no more input for frames up to this one. */
  confirmedFrame = 0;
  /** Whether the page is hidden. Undefined in a restored room, until the page is back. */
  hidden: boolean | undefined;
  /** The player was kicked. The seat goes on the next frame. */
  expelled: boolean;
  readonly answers: Answers;
  readonly receipts: Receipts;
  /** With lag compensation. */
  readonly rewindLimit: RewindLimit | undefined;
  readonly #room: RoomContext;
  readonly #grace: Grace;
  /** The page that has the seat, and which of that page's sockets. */
  #holder: Pick<Hello, "instance" | "attempt"> | undefined;
  #queue: QueuedInput[] = [];
  /** What the player holds, also while the record says neutral because the link is quiet. */
  #held: Values;
  /** The last record had the player connected, and holding `#held`. */
  #inRecord = false;
  #played: boolean;

  constructor(room: RoomContext, grace: Grace, stored: StoredSeat) {
    const { id, slot, json, secret, userId, awaySinceMs } = stored;
    this.#room = room;
    this.#grace = grace;
    this.answers = new Answers(room, this);
    this.receipts = new Receipts(this, stored.requests);
    // An earlier page that came back after a restart could not be told which requests to resend.
    if (stored.requests) this.#holder = { instance: stored.requests.page, attempt: -1 };
    this.#played = !stored.unplayed;
    this.expelled = !!stored.expelled;
    this.userId = userId;
    this.id = id;
    this.slot = slot;
    this.json = json;
    this.party = stored.party;
    this.secret = secret;
    this.awaySinceMs = awaySinceMs;
    const { layout, rewind, tickRate } = room.game;
    this.#held = layout.neutral;
    this.rewindLimit = rewind && new RewindLimit(rewind, tickRate);
  }

  get connected(): boolean {
    const { game, clock } = this.#room;
    // A hidden page's timers are too slow for a short limit, and the game knows that it is away.
    const limitMs = Math.max(game.maxSilenceMs ?? QUIET_MS, this.hidden ? QUIET_MS : 0);
    return !!this.peer && clock.nowMs - this.#heardAtMs(this.peer) < limitMs;
  }

  /** Whether the next record must flip the player's `hidden`. */
  flipsHidden({ player }: Member): boolean {
    return this.hidden === !player.hidden;
  }

  /** False until the player gives an input, or is still heard from a while after coming in. */
  get played(): boolean {
    const { peer } = this;
    this.#played ||= !!peer?.admitted && this.#heardAtMs(peer) - peer.helloAtMs >= PLAYED_AFTER_MS;
    return this.#played;
  }

  get queued(): number {
    return this.#queue.length;
  }

  /** When the seat is lost, unless its player comes back. */
  get expiryMs(): number {
    if (this.expelled) return -Infinity;
    return this.awaySinceMs === null ? Infinity : this.#grace.expiryOf(this.awaySinceMs);
  }

  /** The newest input in the queue, with its frame and its stamp as the room allows them. */
  get newestInput(): QueuedInput | undefined {
    return this.#queue.at(-1);
  }

  get gone(): boolean {
    if (this.leaving) return !this.#queue.length && !this.owesJoin;
    return this.#room.clock.nowMs >= this.expiryMs;
  }

  get progress(): SeatProgress {
    const { id, settledSeq, answers } = this;
    return { id, settledSeq, dropped: [...answers.dropped], rejected: [...answers.rejected] };
  }

  /** In a room that was loaded anew, and goes on with its epoch. */
  carryOn({ settledSeq, dropped, rejected }: SeatProgress): void {
    this.settledSeq = settledSeq;
    this.answers.dropped.push(...dropped);
    this.answers.rejected.push(...rejected);
  }

  /** The same, for the socket that the seat has had all along. */
  reattach(peer: Peer, { values, player }: Member): void {
    this.attach(peer, peer.hello as Hello);
    this.#held = values;
    this.hidden = !!player.hidden;
  }

  isHeldBy({ instance }: Hello): boolean {
    return this.#holder?.instance === instance;
  }

  /** Takes the seat for a new socket, though the old one may still look open. */
  attach(peer: Peer, { instance, attempt, returning, hidden = false }: Hello): void {
    const { limitError } = this.answers;
    if (limitError) throw limitError;
    const holder = this.#holder;
    const samePage = holder?.instance === instance;
    // One page's hellos can overtake each other, and only its newest counts.
    if (samePage && attempt <= holder.attempt) throw replaced();
    // A page that lost the seat to another must not take it back by reconnecting.
    if (holder && !samePage && returning) throw replaced();
    // The hello of a page that has since been reloaded can be held up by a lost packet.
    if (!samePage && this.peer && peer.openedAtMs < this.peer.openedAtMs) throw replaced();
    if (!samePage) this.#held = this.#room.game.layout.release(this.#held);
    this.#played = this.played;
    this.peer?.close(replaced());
    this.peer = peer;
    this.#holder = { instance, attempt };
    this.receipts.attached(instance);
    this.awaySinceMs = null;
    this.hidden = hidden;
    this.confirmedFrame = 0;
    this.#inRecord = false;
    // The client resends whatever the welcome does not call settled.
    this.#queue = [];
  }

  expel(): void {
    this.expelled = true;
    this.#queue = [];
  }

  /**
   * Call it once the frame is made, with what became of each command that `record` added. Returns
   * whether a request went in.
   */
  answerCommands(frame: number, failures: readonly Failure[]): boolean {
    const hasRequest = this.answers.commands(frame, failures);
    const error = this.answers.limitError;
    if (error) {
      while (this.#queue.length) this.#dropOldest();
      this.peer?.close(error);
    }
    return hasRequest;
  }

  detach(): void {
    this.#played = this.played;
    this.peer = undefined;
    this.awaySinceMs = this.#room.clock.nowMs;
  }

  /**
   * Returns whether `input` is news: other than what the missing-input rule would have guessed.
   *
   * @throws unless an honest client could have sent it.
   */
  enqueue(input: InputMessage, head: number, spareMs: number, earliestFrame = 0): boolean {
    const { frame, patch, commands } = input;
    const { game, figures } = this.#room;
    const { layout, tickRate } = game;
    const values = applyPatch(layout.neutral, patch);
    const last = this.newestInput;
    if (patch.length > values.length || !layout.inRange(values)) malformed("an input out of range");
    if (frame < (last?.frame ?? 0)) malformed("an input for an earlier frame");
    if (frame > head + framesIn(MAX_AHEAD_MS, tickRate)) {
      malformed(`an input over ${MAX_AHEAD_MS} ms ahead of the room`);
    }
    if (this.#queue.length >= framesIn(MAX_UNSETTLED_MS, tickRate)) {
      fail("rate_limited", "The client sent more inputs than there are frames.");
    }
    const checked = commands.map(({ index, json, request }) => {
      const command = {
        index,
        json: toJson("bad_command", "A command", fromJson(json), MAX_COMMAND_BYTES),
      };
      parseCommand(game, command);
      const parser = Object.values(game.commands)[index];
      return { index, json: trimJson(game, parser, command.json), request };
    });
    figures.inputs++;
    const guessed = layout.carry(last?.values ?? this.#held);
    const seen = this.rewindLimit?.apply({ values, commands, seen: input.seen }, guessed, spareMs);
    const seq = (last?.seq ?? this.settledSeq) + 1;
    const heldUntilFrame = earliestFrame > frame ? earliestFrame : undefined;
    this.#queue.push({ seq, frame, heldUntilFrame, values, commands: checked, seen, spareMs });
    this.confirmedFrame = frame;
    const isNews = commands.length > 0 || !!seen || values.some((it, i) => it !== guessed[i]);
    this.#played ||= isNews;
    return isNews;
  }

  /**
   * Adds this player's likely part to the record of an open frame, from the inputs after `seq`.
   * Returns the sequence number of the last input that it used.
   */
  guess(record: FrameRecord, member: Member, frame: number, seq: number): number {
    if (!this.#queue.length) return seq;
    const { layout } = this.#room.game;
    const queue = this.#queue.filter((input) => input.seq > seq);
    const { values, commands, seen, count } = takeInput(layout, member.values, queue, frame);
    recordInput(record, layout, member, values, commands, seen);
    return queue[count - 1]?.seq ?? seq;
  }

  /** Adds this player's part to the record of `frame`, and tells the player what became of it. */
  record(record: FrameRecord, member: Member, frame: number): void {
    const { game, figures } = this.#room;
    const { connected } = this;
    if (this.flipsHidden(member)) record.hides = [...(record.hides ?? []), this.slot];
    // Most frames: the missing-input rule says it all.
    if (this.#inRecord && connected && !this.#queue.length) return;
    this.#inRecord = connected;
    this.#dropOlderThan(frame - framesIn(MAX_INPUT_AGE_MS, game.tickRate));
    const { values, commands, seen, count } = takeInput(
      game.layout,
      this.#held,
      this.#queue,
      frame,
    );
    for (let taken = 0; taken < count; taken++) {
      const input = this.#queue.shift() as QueuedInput;
      if (input.frame < frame) figures.lateInputs++;
      this.settledSeq = input.seq;
      this.answers.applied(input, frame);
    }
    this.#held = values;

    if (connected !== member.player.connected) record.links.push(this.slot);
    const handsOn = connected || count > 0 || this.#queue.length > 0;
    if (!handsOn && game.bots?.takeOver) return;
    recordInput(
      record,
      game.layout,
      member,
      handsOn ? values : game.layout.release(values),
      commands,
      seen,
    );
  }

  /** A page that rests is not expected to speak. */
  #heardAtMs({ resting, heardAtMs }: Peer): number {
    return resting ? this.#room.clock.nowMs : heardAtMs;
  }

  #dropOlderThan(frame: number): void {
    for (let input = this.#queue[0]; input && input.frame < frame; input = this.#queue[0]) {
      const commands = input.commands.filter(({ request }) => request);
      if (commands.length) {
        // A request is never too late. The frame that is being made takes it, without the rest.
        const values = this.#room.game.layout.carry(input.values);
        this.#queue[0] = { ...input, values, commands, seen: undefined, isStale: true };
        return;
      }
      this.#dropOldest();
    }
  }

  #dropOldest(): void {
    const input = this.#queue.shift() as QueuedInput;
    // The input's taps and commands are lost, but its held fields are still the newest known.
    this.#held = input.values;
    this.settledSeq = input.seq;
    this.answers.drop(input);
  }
}
