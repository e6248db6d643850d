import { fromJson } from "../../base/json.ts";
import {
  CHAT_KEPT_MS,
  type ChatAnswer,
  type ChatLine,
  type ChatPosition,
  type ChatPost,
  chatAllowance,
  chatCost,
  MAX_UNANSWERED_CHAT,
  type MessageOutcome,
} from "../../protocol/chat.ts";
import { encodeChat } from "../../protocol/upstream.ts";
import type { Game } from "../../sim/game-types.ts";
import { messageJson, parseMessage } from "../../sim/messages.ts";
import type { Emitter } from "../emitter.ts";
import type { Connection } from "./connection.ts";

/** Messages that wait for the page's first listener. One more pushes out the oldest. */
const MAX_UNREAD = 256;

interface Unanswered extends ChatPost {
  readonly atMs: number;
  /** The life of the room that it was last sent to. */
  epoch?: number;
  firstSentAtMs?: number;
  resolve(outcome: MessageOutcome): void;
}

/** A client's end of the game's messages. It keeps what it sends until the room has answered. */
export class ChatClient {
  /** For the next hello. */
  heard: ChatPosition | undefined;
  readonly #game: Game;
  readonly #connection: Connection;
  readonly #emitter: Emitter;
  readonly #allowance = chatAllowance();
  readonly #unanswered = new Map<number, Unanswered>();
  readonly #unread: ChatLine[] = [];
  #seq = 0;
  /** The room's, while the client is connected. */
  #epoch = 0;

  constructor(game: Game, connection: Connection, emitter: Emitter) {
    this.#game = game;
    this.#connection = connection;
    this.#emitter = emitter;
  }

  /** @throws `bad_message` */
  send(name: string, data: unknown, nowMs: number): Promise<MessageOutcome> {
    const json = messageJson(data);
    parseMessage(this.#game, name, json);
    return new Promise((resolve) => {
      const isFull = this.#unanswered.size >= MAX_UNANSWERED_CHAT;
      if (isFull || !this.#allowance.afford(chatCost(json), nowMs)) return resolve("rate_limited");
      const message = { seq: ++this.#seq, name, json, atMs: nowMs, resolve };
      this.#unanswered.set(message.seq, message);
      if (this.#epoch) this.#post(message, nowMs);
    });
  }

  connected(epoch: number, nowMs: number): void {
    this.#epoch = epoch;
    for (const message of this.#unanswered.values()) {
      // A room that was restored cannot tell whether it has passed this one on before.
      const isLost = (message.epoch ?? epoch) !== epoch || nowMs - message.atMs > CHAT_KEPT_MS;
      if (isLost) this.answered({ seq: message.seq, outcome: "lost" });
      else this.#post(message, nowMs);
    }
  }

  disconnected(isFinal: boolean): void {
    this.#epoch = 0;
    if (isFinal) for (const seq of this.#unanswered.keys()) this.answered({ seq, outcome: "lost" });
  }

  answered({ seq, outcome }: ChatAnswer): void {
    this.#unanswered.get(seq)?.resolve(outcome);
    this.#unanswered.delete(seq);
  }

  received(line: ChatLine): void {
    this.heard = { series: line.series, index: line.index };
    // The server may have been deployed with a message that this page does not know.
    if (!Object.hasOwn(this.#game.messages, line.name)) return;
    if (this.#unread.push(line) > MAX_UNREAD) this.#unread.shift();
    this.emit();
  }

  /** Messages come with the welcome, before the page has had the room to listen to. */
  emit(): void {
    while (this.#unread.length && this.#epoch && this.#emitter.has("message")) {
      const { name, json, playerId } = this.#unread.shift() as ChatLine;
      this.#emitter.emit("message", { name, data: fromJson(json), playerId });
    }
  }

  #post(message: Unanswered, nowMs: number): void {
    message.epoch = this.#epoch;
    message.firstSentAtMs ??= nowMs;
    const ageMs = Math.max(0, Math.floor(nowMs - message.firstSentAtMs));
    this.#connection.send(encodeChat({ ...message, ageMs }));
  }
}
