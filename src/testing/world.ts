import { toJson } from "../base/json.ts";
import { anAmount, check } from "../base/validate.ts";
import { VirtualTime } from "../base/virtual-time.ts";
import type { Client } from "../client-sdk/client.ts";
import type { Hint } from "../protocol/hint.ts";
import type { MatchEffect, MatchEnd } from "../room/backend/reports.ts";
import type { EventReceipt, ServerEvent } from "../room/match/events.ts";
import type { ServerMessage } from "../room/match/server-message.ts";
import type { RoomStatus } from "../room/match/status.ts";
import type { KickReceipt, KickRequest } from "../room/seats/kicks.ts";
import type { LogEntry } from "../server/log/entries.ts";
import type { Game } from "../sim/game-types.ts";
import { MAX_PAYLOAD_BYTES } from "../sim/limits.ts";
import { checkpointOf, Generator } from "../sim/math/random.ts";
import { asksToSleep } from "../sim/sleep.ts";
import type { HintStatus } from "../stream/hints.ts";
import type { Checker, MakeChecker } from "./checkers/checker.ts";
import { VirtualPlayer } from "./player.ts";
import { VirtualServer } from "./server.ts";
import { playerDataFor, type Spelling } from "./sync/data.ts";
import type { PlayerOptions, SimulateOptions, World } from "./types.ts";

/** Prime, so that samples fall evenly over the frame. */
const SAMPLE_MS = 97;
/** So that days of sleep pass in a moment. */
const ASLEEP_SAMPLE_MS = 9973;
const MAX_PROBLEMS = 20;
const MAX_RUN_MS = 1e10;
const SPELLING: Spelling = { payload: "", playerData: "each player's data", named: () => "" };

export class VirtualWorld implements World {
  readonly time = new VirtualTime();
  readonly options: SimulateOptions;
  readonly random: Generator;
  readonly server: VirtualServer;
  readonly players: VirtualPlayer[] = [];
  readonly problems = new Set<string>();
  readonly checkers: Checker[];
  #forks = 0;
  #sampling = false;

  constructor(game: Game, options: SimulateOptions, checkers: readonly MakeChecker[]) {
    this.options = options;
    this.random = this.fork();
    this.server = new VirtualServer(
      this.time,
      game,
      {
        ...options.room,
        authorize: options.authorize,
        onEnd: options.onEnd,
        onMessage: options.onMessage,
        onEffect: this.#watched(options.onEffect),
      },
      `${options.seed ?? 1}`,
      (commit) => {
        for (const checker of this.checkers) checker.committed?.(commit);
      },
    );
    const report = (problem: string): void => {
      if (this.problems.size < MAX_PROBLEMS) this.problems.add(problem);
    };
    this.checkers = checkers.map((make) => make(this, report));
    const payload = toJson("bad_payload", "payload", options.payload, MAX_PAYLOAD_BYTES);
    if (payload) this.server.call({ name: "create", argument: { payload } });
  }

  get timeMs(): number {
    return this.time.nowMs;
  }

  get logs(): readonly LogEntry[] {
    return this.server.logs;
  }

  get ends(): readonly MatchEnd[] {
    return this.server.ends;
  }

  /** A generator of its own for each part, so that a change to one leaves the others' draws alone. */
  fork(): Generator {
    return new Generator().restore(checkpointOf(`${this.options.seed ?? 1}/${this.#forks++}`));
  }

  status(): RoomStatus {
    return this.server.call({ name: "status", argument: null });
  }

  sendEvent(event: ServerEvent): EventReceipt {
    const receipt = this.server.call({ name: "event", argument: event });
    for (const checker of this.checkers) checker.accepted?.(event, receipt);
    return receipt;
  }

  kick(request: KickRequest): KickReceipt {
    const receipt = { playerId: this.server.call({ name: "kick", argument: request }).playerId };
    for (const checker of this.checkers) checker.kicked?.(request, receipt);
    return receipt;
  }

  sendMessage(message: ServerMessage): void {
    this.server.call({ name: "message", argument: message });
  }

  sendHint(hint: Hint): HintStatus {
    return this.server.call({ name: "hint", argument: hint });
  }

  join(options: PlayerOptions = {}): VirtualPlayer {
    const player = new VirtualPlayer(this, `Client ${this.players.length}`, {
      link: this.options.link,
      ...options,
      data: options.data ?? (options.spectate ? undefined : this.#guessData()),
    });
    this.players.push(player);
    return player;
  }

  started(player: VirtualPlayer, client: Client): void {
    for (const checker of this.checkers) checker.started?.(player, client);
    if (!this.#sampling) this.time.after(SAMPLE_MS, () => this.#sample());
    this.#sampling = true;
  }

  run(forMs: number): void {
    check("bad_option", "The time to run", forMs, anAmount(MAX_RUN_MS));
    this.time.runUntil(this.time.nowMs + forMs);
  }

  crash(downMs = 0): void {
    this.server.crash(downMs);
  }

  restart(downMs = 0, game = this.server.game): void {
    this.server.restart(downMs);
    this.server.game = game;
  }

  handOver(): void {
    this.server.handOver();
  }

  freeze(forMs: number): void {
    this.server.processor.freeze(forMs);
  }

  jumpClock(byMs: number): void {
    this.server.clockOffsetMs += byMs;
  }

  /** The same handlers, whose calls the checkers see. */
  #watched(handlers: SimulateOptions["onEffect"]): SimulateOptions["onEffect"] {
    const watch = (name: string) => (effect: MatchEffect) => {
      for (const checker of this.checkers) checker.delivering?.(name, effect);
      return handlers?.[name]?.(effect, undefined);
    };
    return handlers && Object.fromEntries(Object.keys(handlers).map((name) => [name, watch(name)]));
  }

  /** `{}`, or else what the game's parser accepts. It draws on no generator of the match. */
  #guessData(): PlayerOptions["data"] {
    const random = new Generator().restore(checkpointOf(`data/${this.players.length}`));
    return JSON.parse(playerDataFor(this.server.game, {}, random, SPELLING)());
  }

  #sample(): void {
    for (const player of this.players) player.sample();
    for (const checker of this.checkers) checker.sample?.();
    this.#sampling = this.players.some((it) => !it.tabClosed && it.client?.status !== "closed");
    const isStill = this.players.every(
      ({ tabClosed, client }) =>
        tabClosed || !client || client.status === "closed" || asksToSleep(client.mode.simulation),
    );
    if (this.#sampling)
      this.time.after(isStill ? ASLEEP_SAMPLE_MS : SAMPLE_MS, () => this.#sample());
  }
}
