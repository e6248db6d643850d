import { hex } from "../base/digest.ts";
import { fail } from "../base/error.ts";
import { Link } from "../base/link/link.ts";
import {
  aBoolean,
  aFunction,
  aNumber,
  anAmount,
  anything,
  aString,
  checkFields,
  either,
  optional,
} from "../base/validate.ts";
import { Processor, type VirtualTime } from "../base/virtual-time.ts";
import type { Client } from "../client-sdk/client.ts";
import { playOptionRules, startClient } from "../client-sdk/driver.ts";
import { roomOf } from "../client-sdk/facade.ts";
import type { ClientRoom } from "../client-sdk/types.ts";
import { createClientMode } from "../modes/client.ts";
import { isPassing } from "../protocol/closing.ts";
import { framesIn } from "../protocol/limits.ts";
import type { Game } from "../sim/game-types.ts";
import type { Generator } from "../sim/math/random.ts";
import { randomInput } from "./bot.ts";
import { isAtRest } from "./client-queues.ts";
import { type OpenSocket, overDatagrams } from "./datagrams.ts";
import { type LinkOptions, parseLink } from "./links/links.ts";
import { ROOM_ID, type VirtualServer } from "./server.ts";
import { VirtualSocket } from "./socket.ts";
import type { PlayerOptions, SimulatedPlayer, SimulateOptions } from "./types.ts";

const HIDDEN_TIMER_MS = 60_000;
/** A person tries again when the first join finds no server. */
const REJOIN_MS = 500;

/** What a player needs of the world that it is in. */
export interface PlayerWorld {
  readonly time: VirtualTime;
  readonly server: VirtualServer;
  readonly options: SimulateOptions;
  /** A generator of the caller's own. */
  fork(): Generator;
  /** `player` has loaded its page, and has a new client. */
  started(player: VirtualPlayer, client: Client): void;
}

/** A real client on a virtual platform. */
export class VirtualPlayer implements SimulatedPlayer {
  readonly name: string;
  readonly link: Link;
  /** Of every seat that this person has had. */
  readonly ids = new Set<number | null>();
  client: Client | undefined;
  connection: VirtualSocket | undefined;
  joined = false;
  tabClosed = false;
  /** Whether `play` is still called. */
  playing = true;
  stepMs: number;
  readonly #world: PlayerWorld;
  readonly #options: PlayerOptions;
  readonly #random: Generator;
  readonly #processor: Processor;
  readonly #resumeKey: string;
  #game: Game;
  #room: ClientRoom | undefined;
  #earlierUserId: string | undefined;
  /** Counts page loads, so that a page which is gone runs no more. */
  #page = 0;
  #clockOffsetMs = 0;
  #hiddenUntilMs = 0;
  /** Virtual time stands still during an event, so the client's clock runs on to here. */
  #busyUntilMs = 0;
  #depthSum = 0;
  #depthSamples = 0;

  constructor(world: PlayerWorld, name: string, options: PlayerOptions) {
    this.#game = world.server.game;
    checkFields("bad_option", "player", options, {
      ...playOptionRules(this.#game),
      link: anything,
      token: optional(aString),
      resume: optional(aBoolean),
      transport: optional([
        '"websocket" or "webtransport"',
        (value) => value === "websocket" || value === "webtransport",
      ]),
      clockSkew: optional(aNumber(-0.5, 0.5)),
      stepMs: optional(anAmount(1000)),
      joinAfterMs: optional(anAmount(Infinity)),
      play: optional(either(aFunction, ["false", (value) => value === false])),
      playHz: optional(anAmount(10_000)),
    });
    this.name = name;
    this.stepMs = options.stepMs ?? 0;
    this.#world = world;
    this.#options = options;
    this.#random = world.fork();
    this.#processor = new Processor(world.time);
    this.#resumeKey = this.#random.checkpoint.map(hex).join("");
    this.link = new Link(world.time, world.fork(), parseLink(options.link ?? {}));
    if (options.joinAfterMs) world.time.after(options.joinAfterMs, () => this.#load());
    else this.#load();
    this.#playLater();
  }

  get room(): ClientRoom {
    return (
      this.#room ??
      fail("closed", `${this.name} has not started to join. Run the world until then.`)
    );
  }

  get spectates(): boolean {
    return !!this.#options.spectate;
  }

  /** As the server's `authorize` last named them. */
  get userId(): string | undefined {
    return this.connection?.userId ?? this.#earlierUserId;
  }

  get wantsDatagrams(): boolean {
    return this.#options.transport === "webtransport";
  }

  get resumes(): boolean {
    return this.#options.resume ?? true;
  }

  get stats(): SimulatedPlayer["stats"] {
    return { ...this.room.stats, meanPredictionFrames: this.#depthSum / this.#depthSamples || 0 };
  }

  /** Gone for good, or in step with the room and with nothing left to send. */
  get settled(): boolean {
    const { client } = this;
    if (this.tabClosed) return true;
    if (client?.status === "closed")
      return !(client.error && !this.joined && isPassing(client.error.code));
    if (client?.status !== "connected" || !isAtRest(client)) return false;
    const { epoch, frame } = this.#world.server.lastCommit;
    const delayMs = this.spectates ? (this.#world.options.room?.spectatorDelayMs ?? 0) : 0;
    const lagFrames = framesIn(client.stats.rttMs + delayMs + 1500, this.#game.tickRate);
    return client.confirmed.epoch >= epoch && frame - client.confirmed.frame <= lagFrames;
  }

  sample(): void {
    if (this.client?.status !== "connected") return;
    this.#depthSum += this.client.stats.predictionFrames;
    this.#depthSamples++;
  }

  setLink(link: LinkOptions): void {
    this.link.set(parseLink(link));
  }

  cut(forMs = 0): void {
    this.link.refusedUntilMs = this.#until(this.link.refusedUntilMs, forMs);
    this.connection?.cut(this.#world.time);
  }

  silence(forMs: number): void {
    this.link.silentUntilMs = this.#until(this.link.silentUntilMs, forMs);
    this.connection?.silence();
  }

  stall(forMs: number): void {
    this.link.stalledUntilMs = this.#until(this.link.stalledUntilMs, forMs);
  }

  blockUdp(forMs: number): void {
    this.link.udpBlockedUntilMs = this.#until(this.link.udpBlockedUntilMs, forMs);
  }

  freeze(forMs: number): void {
    this.#processor.freeze(forMs);
  }

  hide(forMs: number): void {
    this.#hiddenUntilMs = this.#until(this.#hiddenUntilMs, forMs);
    this.client?.setHidden(true);
    const { time } = this.#world;
    time.after(forMs, () =>
      this.#processor.run(() => {
        if (!this.tabClosed && time.nowMs >= this.#hiddenUntilMs) this.client?.setHidden(false);
      }),
    );
  }

  jumpClock(byMs: number): void {
    this.#clockOffsetMs += byMs;
  }

  closeTab(): void {
    this.connection?.close();
    this.tabClosed = true;
    this.joined = false;
    this.#page++;
  }

  refresh(game = this.#game): void {
    this.#game = game;
    this.connection?.close();
    this.#load();
  }

  #until(currentMs: number, forMs: number): number {
    return Math.max(currentMs, this.#world.time.nowMs + forMs);
  }

  #timedGame(): Game {
    const game = this.#game;
    if (!this.stepMs) return game;
    const { time } = this.#world;
    return {
      ...game,
      step: (state, ctx) => {
        this.#busyUntilMs = Math.max(time.nowMs, this.#busyUntilMs) + this.stepMs;
        this.#processor.freeze(this.#busyUntilMs - time.nowMs);
        game.step(state, ctx);
      },
    };
  }

  #load(): void {
    const { time, server } = this.#world;
    const page = ++this.#page;
    const rate = 1 + (this.#options.clockSkew ?? 0);
    const alive =
      <A extends unknown[]>(handle: (...args: A) => void) =>
      (...args: A): void => {
        if (page === this.#page) handle(...args);
      };
    const options = { ...this.#options, roomId: ROOM_ID, newSeat: !this.resumes && page > 1 };
    this.joined = this.tabClosed = false;
    const setTimer = (run: () => void, delayMs: number): (() => void) => {
      const throttledMs = Math.min(HIDDEN_TIMER_MS, this.#hiddenUntilMs - time.nowMs);
      return this.#processor.setTimer(Math.max(delayMs / rate, throttledMs), alive(run));
    };
    const open: OpenSocket = (acceptor, { opened, received, lost }) => {
      const events = {
        opened: alive(() => opened(this.#options.token)),
        received: alive(received),
        lost: alive(lost),
      };
      this.#earlierUserId = this.userId;
      this.connection = new VirtualSocket(this.link, acceptor, this.#processor, events);
      return this.connection;
    };
    const machine = {
      now: () => time.nowMs * rate,
      setTimer,
      run: (event: () => void) => this.#processor.run(alive(event)),
    };
    const client = startClient(this.#timedGame(), createClientMode, options, this.#resumeKey, {
      now: () => Math.max(time.nowMs, this.#busyUntilMs) * rate + this.#clockOffsetMs,
      random: this.#random.next,
      setTimer,
      connect: (events) =>
        this.wantsDatagrams
          ? overDatagrams(this.link, machine, server, open)(events)
          : open(server, events),
    });
    this.client = client;
    if (time.nowMs < this.#hiddenUntilMs) client.setHidden(true);
    this.#room = roomOf(client, {});
    client.on("status", (status) => {
      this.joined ||= status === "connected";
      if (status === "connected") this.ids.add(client.playerId);
      if (!this.joined && client.error && isPassing(client.error.code)) {
        time.after(
          REJOIN_MS,
          alive(() => this.#load()),
        );
      }
    });
    this.#world.started(this, client);
  }

  #playLater(): void {
    const { play, playHz = 6 } = this.#options;
    if (play === false || !this.playing || !playHz || (this.spectates && !play)) return;
    const { time } = this.#world;
    time.after((2000 * this.#random.next()) / playHz, () => {
      const away = this.#processor.frozen || time.nowMs < this.#hiddenUntilMs;
      if (this.playing && this.joined && !away && this.room.status !== "closed") {
        if (play) play(this.room, this.#random);
        else this.room.setInput(randomInput(this.#game.input, this.#random));
      }
      this.#playLater();
    });
  }
}
