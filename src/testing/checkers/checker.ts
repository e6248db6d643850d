import type { Client } from "../../client-sdk/client.ts";
import type { MatchEffect } from "../../room/backend/reports.ts";
import type { EventReceipt, ServerEvent } from "../../room/match/events.ts";
import type { KickReceipt, KickRequest } from "../../room/seats/kicks.ts";
import { trimJson } from "../../room/trim.ts";
import type { Game } from "../../sim/game-types.ts";
import type { Command } from "../../sim/record.ts";
import type { VirtualPlayer } from "../player.ts";
import type { Commit, VirtualServer } from "../server.ts";
import type { SimulateOptions } from "../types.ts";

/** Watches a run for one kind of problem, and knows nothing of the others. */
export interface Checker {
  committed?(commit: Commit): void;
  accepted?(event: ServerEvent, receipt: EventReceipt): void;
  /** The server's code kicked someone, and was given this receipt. */
  kicked?(request: KickRequest, receipt: KickReceipt): void;
  /** The server's `onEffect` was called, and has not returned yet. */
  delivering?(name: string, effect: MatchEffect): void;
  /** A player has a new client, which has not heard from the room yet. */
  started?(player: VirtualPlayer, client: Client): void;
  /** Ten times a second. */
  sample?(): void;
  /** The faults are over, the players have stopped, and there has been time to settle. */
  finish?(): void;
}

/** What a checker may look at. */
export interface Observed {
  readonly options: SimulateOptions;
  readonly server: VirtualServer;
  readonly players: readonly VirtualPlayer[];
}

export type MakeChecker = (world: Observed, report: (problem: string) => void) => Checker;

/** After it logs one of these, the room may have gone back behind frames that were durable. */
export const GOES_BACK = ["rules_changed", "migrated", "storage_gap", "storage_damaged"];

/** Names a command of a record. */
export const commandText = (game: Game, { index, json }: Command): string =>
  `the command ${Object.keys(game.commands)[index]} ${json}`;

/** The same name, for a command as a page gave it. */
export const sentCommandText = (game: Game, { index, json }: Command): string =>
  commandText(game, { index, json: trimJson(game, Object.values(game.commands)[index], json) });

/** Someone who has had the seat. */
export const holderOf = ({ players }: Observed, id: number): VirtualPlayer | undefined =>
  players.find(({ ids }) => ids.has(id));
