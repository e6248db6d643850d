import { fail } from "../base/error.ts";
import { toJson } from "../base/json.ts";
import { anObject, anything, checkFields, optional } from "../base/validate.ts";
import { roomOf } from "../client-sdk/facade.ts";
import type { ClientRoom } from "../client-sdk/types.ts";
import { watchPage } from "../page/tab.ts";
import { aSeed } from "../room/lifecycle.ts";
import type { EventReceipt, ServerEvent } from "../room/match/events.ts";
import { anyGame, prepare } from "../sim/game.ts";
import type { Game, GameTypes } from "../sim/game-types.ts";
import { MAX_PAYLOAD_BYTES } from "../sim/limits.ts";
import { LocalHost } from "./host.ts";
import { decodeSavedMatch } from "./saved-match.ts";

export type { EventReceipt, ServerEvent };

export interface LocalPlayerOptions<T extends GameTypes = GameTypes> {
  /** Becomes `player.data`. JSON. A seat of a saved match keeps the data that it had. */
  data?: Partial<T["data"]> | undefined;
}

export interface LocalOptions<T extends GameTypes = GameTypes> extends LocalPlayerOptions<T> {
  /** The match-start payload. */
  payload?: unknown;
  /** The same seed, payload and inputs give the same match. Default: a random one. */
  seed?: string | number | undefined;
  /** What `save` gave: the match goes on from there, with this player in its first seat. */
  saved?: Uint8Array | ArrayBuffer | undefined;
}

/** One player's end of a room that runs in the page. All but what it shares with `ClientRoom` acts on the whole match. */
export interface LocalRoom<T extends GameTypes = GameTypes> extends ClientRoom<T> {
  readonly paused: boolean;
  /**
   * Seats another player on this page: in the next seat that was saved or disconnected, or in a new one.
   *
   * @throws `room_full`, `room_ended`, `bad_data` or `closed`
   */
  addPlayer(options?: LocalPlayerOptions<T>): Promise<LocalRoom<T>>;
  /** Stops the match. `view` stands still, and input waits. */
  pause(): void;
  resume(): void;
  /** Applies one of the game's `events`, as a server would. @throws `bad_event`, `room_ended` or `closed` */
  sendEvent(event: ServerEvent<T>): EventReceipt;
  /** The match so far, as a replay file. */
  replay(): Promise<Uint8Array<ArrayBuffer>>;
  /** The match so far, with its seats and its recording, for the option `saved`. */
  save(): Promise<Uint8Array<ArrayBuffer>>;
}

const PLAYER_OPTIONS = { data: optional(anObject) };

function seat(host: LocalHost, data: object | undefined): LocalRoom {
  const { time } = host;
  const client = host.join(data);
  watchPage(client, "", { key: client.resumeKey }, false);
  return roomOf(client, {
    get paused() {
      return time.paused;
    },
    view() {
      // A draw may come before a timer that is due.
      time.catchUp();
      return client.view();
    },
    // These are async so that they wait for the end of a frame, when a listener calls them.
    async addPlayer(options: LocalPlayerOptions = {}) {
      checkFields("bad_option", "options", options, PLAYER_OPTIONS);
      await Promise.resolve();
      return seat(host, options.data);
    },
    replay: () => Promise.resolve().then(() => host.replay()),
    save: () => Promise.resolve().then(() => host.save()),
    disconnect: () => host.disconnect(client),
    pause() {
      time.paused = true;
    },
    resume() {
      time.paused = false;
    },
    sendEvent: (event: ServerEvent) => host.sendEvent(event),
  });
}

/**
 * Runs a room in this page, with no server, and seats a player in it. Draw the result as you draw
 * what `joinRoom` gives. The match stops while the page is hidden, and is freed when all have left.
 *
 * @throws `bad_option`, `bad_payload`, `bad_data` or `game_error`; for a saved match, also
 * `room_incompatible` or `room_ended`.
 * @example
 * const one = await localRoom(game, { data: { name: "Ada" } });
 * const two = await one.addPlayer({ data: { name: "Zoë" } });
 */
export async function localRoom<T extends GameTypes>(
  typedGame: Game<T>,
  options: LocalOptions<T> = {},
): Promise<LocalRoom<T>> {
  const game = anyGame(typedGame);
  checkFields("bad_option", "options", options, {
    ...PLAYER_OPTIONS,
    payload: anything,
    seed: optional(aSeed),
    saved: optional([
      "a Uint8Array or an ArrayBuffer",
      (value) => value instanceof Uint8Array || value instanceof ArrayBuffer,
    ]),
  });
  const { payload, seed, saved, data } = options;
  if (saved && (payload !== undefined || seed !== undefined)) {
    fail("bad_option", "A saved match has its own payload and seed. Leave those options out.");
  }
  await prepare(game);
  const host = new LocalHost(
    game,
    saved
      ? decodeSavedMatch(new Uint8Array(saved))
      : { payload: toJson("bad_payload", "payload", payload, MAX_PAYLOAD_BYTES), seed },
  );
  return seat(host, data) as unknown as LocalRoom<T>;
}
