import { malformed } from "../../base/bytes.ts";
import { fail, messageOf, RollroomError } from "../../base/error.ts";
import { fromJson } from "../../base/json.ts";
import { TokenBucket } from "../../base/token-bucket.ts";
import {
  type ChatLine,
  type ChatPost,
  chatAllowance,
  chatCost,
  MAX_UNANSWERED_CHAT,
  type MessageOutcome,
} from "../../protocol/chat.ts";
import { encodeChatAnswer } from "../../protocol/downstream.ts";
import type { Hello } from "../../protocol/upstream.ts";
import type { Player } from "../../sim/game-types.ts";
import { MAX_CHAT_BYTES } from "../../sim/limits.ts";
import { type Audience, audienceOf, parseMessage, viewersOf } from "../../sim/messages.ts";
import { type Member, memberOf } from "../../sim/roster.ts";
import type { Simulation } from "../../sim/simulation.ts";
import type { Peer } from "../../stream/peer.ts";
import type { RoomContext } from "../context.ts";
import { ROOM_CHAT_BURST_MS, ROOM_CHAT_PER_SECOND, SERVER_CHAT_PER_SECOND } from "../limits.ts";
import type { Kicks } from "../seats/kicks.ts";
import type { Seat } from "../seats/seat.ts";
import type { Seats } from "../seats/seats.ts";
import type { Connections } from "./connections.ts";
import { checkServerMessage, type ServerMessage } from "./server-message.ts";

/** A host repeats a call within seconds, and the server sends no more than this in that time. */
const REMEMBERED_CALLS = 512;

/** The page that has a seat, or had it when it sent a message. */
interface Page {
  readonly instance: string;
  lastSeq: number;
  /** The newest, by `seq`, for a page that missed them and asks again. */
  readonly outcomes: Map<number, MessageOutcome>;
}

/** A message that the game has taken. */
interface Accepted extends ChatPost {
  readonly page: Page;
  readonly from: Player;
  readonly audience: Audience;
}

interface Sender {
  readonly seat: Seat;
  readonly allowance: TokenBucket;
  /** The first is with `onMessage`. The others wait for it, which keeps their order. */
  readonly waiting: Accepted[];
  page?: Page;
}

/**
 * Takes the game's messages from players and the server, and decides who gets them:
 *
 *     limits ──▶ parser ──▶ messageVisibleTo ──▶ onMessage ──▶ the hint channel
 */
export class Chat {
  readonly #room: RoomContext;
  readonly #roomId: string;
  readonly #simulation: Simulation;
  readonly #connections: Connections;
  readonly #seats: Seats;
  readonly #kicks: Kicks;
  readonly #senders = new WeakMap<Seat, Sender>();
  readonly #playersRate = new TokenBucket(ROOM_CHAT_PER_SECOND / 1000, ROOM_CHAT_BURST_MS);
  readonly #serverRate = new TokenBucket(SERVER_CHAT_PER_SECOND / 1000, ROOM_CHAT_BURST_MS);
  readonly #callIds: string[] = [];
  readonly #series: number;
  #index = 0;

  constructor(
    roomId: string,
    room: RoomContext,
    match: { simulation: Simulation; connections: Connections; seats: Seats; kicks: Kicks },
  ) {
    this.#roomId = roomId;
    this.#room = room;
    this.#simulation = match.simulation;
    this.#connections = match.connections;
    this.#seats = match.seats;
    this.#kicks = match.kicks;
    // When the room was loaded. The time of this call is that of a message, which may be secret.
    this.#series = Math.round(room.clock.toWall(0));
  }

  /** @throws `bad_message` unless an honest client could have sent it. */
  fromPlayer(peer: Peer, post: ChatPost): void {
    const seat = this.#connections.seatOf(peer) ?? malformed("chat from a socket with no seat");
    if (post.json.length > MAX_CHAT_BYTES) malformed("a message is too long");
    const sender = this.#senders.get(seat) ?? { seat, allowance: chatAllowance(2), waiting: [] };
    this.#senders.set(seat, sender);
    const { instance } = peer.hello as Hello;
    if (sender.page?.instance !== instance) {
      sender.page = { instance, lastSeq: 0, outcomes: new Map() };
    }
    const { page, waiting } = sender;
    const { seq } = post;
    if (seq <= page.lastSeq) {
      const isWaiting = waiting.some((it) => it.page === page && it.seq === seq);
      if (!isWaiting) this.#answer(sender, page, seq, page.outcomes.get(seq) ?? "lost");
      return;
    }
    page.lastSeq = seq;
    const accepted = this.#accept(sender, page, post);
    if (typeof accepted === "string") this.#answer(sender, page, seq, accepted);
    else if (waiting.push(accepted) === 1) this.#review(sender);
  }

  /** @throws `bad_message`, `player_not_found`, `rate_limited` or `room_ended` */
  fromServer(message: ServerMessage, callId?: string): void {
    if (callId && this.#callIds.includes(callId)) return;
    const { game, clock } = this.#room;
    const given = checkServerMessage(message);
    const name = message.name.trim();
    const json = parseMessage(game, name, given);
    if (this.#simulation.result !== null) {
      fail("room_ended", "This match has ended, and takes no more messages.");
    }
    // The status lists a player before the frame that puts them in the roster.
    const seated = this.#seats.all.filter((seat) => !seat.gone);
    const everyone = [...viewersOf(this.#simulation), ...seated].map((it) => it?.id ?? null);
    const to = message.to === undefined ? everyone : [message.to].flat();
    const unknown = to.find((id) => !everyone.includes(id));
    if (unknown) fail("player_not_found", `No player ${unknown} has a seat in this room.`);
    if (!this.#serverRate.afford(chatCost(json), clock.nowMs)) {
      const why = `The server has sent this room over ${SERVER_CHAT_PER_SECOND} messages a second.`;
      fail("rate_limited", why);
    }
    if (callId && this.#callIds.push(callId) > REMEMBERED_CALLS) this.#callIds.shift();
    const audience = new Set(to);
    this.#pass({ name, json, playerId: null }, (id) => audience.has(id));
  }

  /** The audience is fixed here, so that what the dead say stays theirs if they rise before it is out. */
  #accept(sender: Sender, page: Page, post: ChatPost): Accepted | MessageOutcome {
    const { seq, name, json, ageMs = 0 } = post;
    const { game, clock, log } = this.#room;
    const { seat, allowance, waiting } = sender;
    // The clock starts when the room is loaded. One that has hibernated since the message was first
    // sent has kept its epoch, but cannot tell whether it passed the message on.
    if (ageMs > clock.nowMs) return "lost";
    if (this.#isSilenced(seat)) return "refused";
    const isWithin = (bucket: TokenBucket): boolean => bucket.afford(chatCost(json), clock.nowMs);
    if (waiting.length >= MAX_UNANSWERED_CHAT || !isWithin(allowance)) return "rate_limited";
    if (!isWithin(this.#playersRate)) return "rate_limited";
    try {
      const parsed = parseMessage(game, name, json);
      const { player: from } = memberOf(this.#simulation.roster, seat.id) as Member;
      const audience = audienceOf(this.#simulation, { name, data: fromJson(parsed), from });
      return { seq, name, json: parsed, page, from, audience };
    } catch (thrown) {
      if (!(thrown instanceof RollroomError)) throw thrown;
      // A parser's error is the sender's fault, and may quote the text.
      if (thrown.code === "game_error") {
        const cause = { message: messageOf(thrown), stack: Object(thrown.cause).stack };
        log("error", "message_rejected", { playerId: seat.id, name, ...cause });
      }
      return "refused";
    }
  }

  #review(sender: Sender): void {
    const { seat, waiting } = sender;
    const { seq, name, json, page, from, audience } = waiting[0] as Accepted;
    const player = { id: seat.id, userId: seat.userId, data: from.data };
    const message = { roomId: this.#roomId, name, data: fromJson(json), player };
    this.#room.port.backend.review(message, json, (allowed) => {
      const passes = allowed !== null && !this.#isSilenced(seat);
      // A ban also takes back what spectators and absent players have yet to get.
      const isFor = (id: number | null): boolean => audience.has(id) && !this.#kicks.isBanned(seat);
      if (passes) this.#pass({ name, json: allowed, playerId: seat.id }, isFor);
      this.#answer(sender, page, seq, passes ? "sent" : "refused");
      waiting.shift();
      if (waiting.length) this.#review(sender);
    });
  }

  #isSilenced(seat: Seat): boolean {
    return this.#simulation.result !== null || seat.expelled || this.#kicks.isBanned(seat);
  }

  #pass(line: Omit<ChatLine, "series" | "index">, isFor: (id: number | null) => boolean): void {
    // It goes by the clock, since a count would tell a page how many messages were kept from it.
    this.#index = Math.max(this.#index + 1, Math.floor(this.#room.clock.nowMs));
    this.#connections.postChat({ ...line, series: this.#series, index: this.#index }, isFor);
  }

  #answer({ seat }: Sender, page: Page, seq: number, outcome: MessageOutcome): void {
    const { outcomes } = page;
    outcomes.set(seq, outcome);
    for (const old of outcomes.keys()) {
      if (outcomes.size > 2 * MAX_UNANSWERED_CHAT) outcomes.delete(old);
    }
    // A page that has no welcome yet asks again once it has.
    const { peer } = seat;
    if (peer?.hello?.instance === page.instance && this.#connections.seatOf(peer)) {
      peer.send(encodeChatAnswer({ seq, outcome }));
    }
  }
}
