import type { ClientRoom, PlayOptions, Stats } from "../client-sdk/types.ts";
import type { Hint } from "../protocol/hint.ts";
import type { MatchEnd, PlayerMessage } from "../room/backend/reports.ts";
import type { EventReceipt, ServerEvent } from "../room/match/events.ts";
import type { ServerMessage } from "../room/match/server-message.ts";
import type { RoomStatus } from "../room/match/status.ts";
import type { RoomOptions } from "../room/options.ts";
import type { KickReceipt, KickRequest } from "../room/seats/kicks.ts";
import type { Access, Decision } from "../server/admission/access.ts";
import type { LogEntry } from "../server/log/entries.ts";
import type { MessageVerdict, ServerOptions } from "../server/options.ts";
import type { Game, GameTypes } from "../sim/game-types.ts";
import type { Random } from "../sim/math/random.ts";
import type { LinkOptions } from "./links/links.ts";

export interface PlayerOptions<T extends GameTypes = GameTypes> extends PlayOptions<T> {
  link?: LinkOptions;
  /** With "webtransport", as if the page had joined with `webTransport()`. Default: "websocket". */
  transport?: "websocket" | "webtransport";
  /** For `authorize`. */
  token?: string;
  /** Whether a page that is loaded again asks for the seat that it had. Default: true. */
  resume?: boolean;
  /** How much faster this client's clock runs than the room's: 0.001 is 1 ms a second. */
  clockSkew?: number;
  /** How long each call of `step` takes on this player's device. Default: 0. */
  stepMs?: number;
  /** From the moment that the player is added. Default: 0. */
  joinAfterMs?: number;
  /** Called about `playHz` times a second, at random moments. Default: random input. `false`: nothing. */
  play?: false | ((room: ClientRoom<T>, random: Random) => void);
  /** Default: 6. */
  playHz?: number;
}

/** One simulated person, with the things that can happen to them. */
export interface SimulatedPlayer<T extends GameTypes = GameTypes> {
  /** A real client. `refresh` replaces it. Most of it can be read only once `joined`. */
  readonly room: ClientRoom<T>;
  readonly joined: boolean;
  readonly stats: Stats & { readonly meanPredictionFrames: number };
  setLink(link: LinkOptions): void;
  /** The socket closes, and no new one opens for this long. */
  cut(forMs?: number): void;
  /** The socket dies without a word, and new ones go unanswered for this long. */
  silence(forMs: number): void;
  /** Nothing is delivered for this long, and then all of it is. */
  stall(forMs: number): void;
  /** No datagram crosses for this long. The socket is not touched. */
  blockUdp(forMs: number): void;
  /** The client runs no code for this long. */
  freeze(forMs: number): void;
  /** As a hidden tab: `player.hidden` is set, held input is released, and timers come once a minute. */
  hide(forMs: number): void;
  jumpClock(byMs: number): void;
  /** Closes the tab, which says no goodbye. `refresh` opens it again. */
  closeTab(): void;
  /** Reloads the page; with another build of the game, if one is given. */
  refresh(game?: Game<T>): void;
}

/** A simulated room and its players. Time passes only in `run`. */
export interface World<T extends GameTypes = GameTypes> {
  readonly timeMs: number;
  readonly random: Random;
  readonly players: readonly SimulatedPlayer<T>[];
  readonly logs: readonly LogEntry[];
  /** What each call of the server's `onEnd` was given. */
  readonly ends: readonly MatchEnd<T>[];
  /** What `GET /rooms/:id` would answer. */
  status(): RoomStatus;
  join(options?: PlayerOptions<T>): SimulatedPlayer<T>;
  run(forMs: number): void;
  /** As `POST /rooms/:id/events` does. */
  sendEvent(event: ServerEvent<T>): EventReceipt;
  /** As `POST /rooms/:id/kick` does. */
  kick(request: KickRequest): KickReceipt;
  /** As `POST /rooms/:id/messages` does. */
  sendMessage(message: ServerMessage<T>): void;
  /** As `POST /rooms/:id/hints` does, with the envelope taken on trust. */
  sendHint(hint: Hint): "accepted" | "duplicate" | "expired" | "shed";
  /** Kills the server, losing the writes that were not durable yet. */
  crash(downMs?: number): void;
  /** Stops the server in good order; it comes back with `game`, if that is given. */
  restart(downMs?: number, game?: Game<T>): void;
  /** Moves the room to another process, as a cluster does in a deploy. */
  handOver(): void;
  /** The server runs no code for this long. */
  freeze(forMs: number): void;
  jumpClock(byMs: number): void;
}

export interface SimulateOptions<T extends GameTypes = GameTypes> {
  /** Decides the match's randomness, the bots, the links and the faults. Default: 1. */
  seed?: string | number;
  /** A count or a list. Default: 2, or none if there is a `script`. */
  players?: number | readonly PlayerOptions<T>[];
  /** The link of every player who has none of their own. Default: a perfect one. */
  link?: LinkOptions;
  /** Default: 10 seconds, or none if there is a `script`. */
  durationMs?: number;
  /** Throws random cuts, silences, freezes, reloads, crashes and clock jumps in during `durationMs`. */
  faults?: boolean;
  payload?: unknown;
  room?: RoomOptions;
  /** The server's options, which here must not be async. */
  authorize?(access: Access<undefined>): Decision;
  onEnd?: ServerOptions<undefined, T>["onEnd"];
  onEffect?: ServerOptions<undefined, T>["onEffect"];
  onMessage?(message: PlayerMessage<T>, env: undefined): MessageVerdict<T>;
  /** Runs first, and moves time by `world.run`. */
  script?(world: World<T>): void;
}

export interface SimulateResult<T extends GameTypes = GameTypes> {
  /** No checker found a problem. */
  readonly ok: boolean;
  readonly problems: readonly string[];
  readonly players: readonly SimulatedPlayer<T>[];
  readonly logs: readonly LogEntry[];
  readonly ends: readonly MatchEnd<T>[];
  /** The match as a replay file. */
  replay(): Promise<Uint8Array>;
}
