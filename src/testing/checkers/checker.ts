import type { Client } from "../../client-sdk/client.ts";
import type { EventReceipt, ServerEvent } from "../../room/match/events.ts";
import type { VirtualPlayer } from "../player.ts";
import type { Commit, VirtualServer } from "../server.ts";

/** Watches a run for one kind of problem, and knows nothing of the others. */
export interface Checker {
  committed?(commit: Commit): void;
  accepted?(event: ServerEvent, receipt: EventReceipt): void;
  /** A player has a new client, which has not heard from the room yet. */
  started?(player: VirtualPlayer, client: Client): void;
  /** Ten times a second. */
  sample?(): void;
  /** The faults are over, the players have stopped, and there has been time to settle. */
  finish?(): void;
}

/** What a checker may look at. */
export interface Observed {
  readonly server: VirtualServer;
  readonly players: readonly VirtualPlayer[];
}

export type MakeChecker = (world: Observed, report: (problem: string) => void) => Checker;
