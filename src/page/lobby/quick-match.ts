import { RollroomError } from "../../base/error.ts";
import { toJson } from "../../base/json.ts";
import {
  aBoolean,
  aFunction,
  aName,
  anInteger,
  anObject,
  aString,
  checkFields,
  optional,
} from "../../base/validate.ts";
import { playOptionRules } from "../../client-sdk/driver.ts";
import type { ClientRoom } from "../../client-sdk/types.ts";
import { identityOf } from "../../protocol/identity.ts";
import {
  PARTY_RULES,
  type Party,
  queuePath,
  tidyName,
  type Waiting,
} from "../../protocol/lobby.ts";
import { anyGame, prepare } from "../../sim/game.ts";
import type { Game, GameTypes } from "../../sim/game-types.ts";
import { MAX_PLAYER_DATA_BYTES } from "../../sim/limits.ts";
import { JOIN_RULES, type JoinOptions, socketClass } from "../join.ts";
import { inPage, randomKey } from "../tab.ts";
import { openSocket } from "../web-socket.ts";
import { resumeOrFind } from "./queue-seats.ts";
import { QueueSocket } from "./queue-socket.ts";
import { routeUrl } from "./request.ts";
import { seatFromQueue, takeReservedSeat } from "./reserved-seat.ts";
import { type Searcher, searchOnce } from "./shared-search.ts";

export interface QuickMatchOptions<T extends GameTypes = GameTypes>
  extends Omit<JoinOptions<T>, "roomId" | "create" | "spectate" | "resume" | "signal"> {
  /** One of the server's `queues`. */
  queue: string;
  /** Waits for the others who give the same, and seats all of them in one room. */
  party?: Party | undefined;
  /** Which of the players who share this page, from 1. Each has a search of their own. Default: 1. */
  localPlayer?: number | undefined;
  /** Such as "weur". Default: on Cloudflare the caller's own, and elsewhere none. */
  region?: string | undefined;
  /** `true` returns to the player's seat when the tab is reloaded, or closed and opened again. */
  resume?: boolean | undefined;
  /** Leaves the queue, which then rejects with `aborted`. It does nothing once there is a room. */
  signal?: AbortSignal | undefined;
  /** Called when the wait begins, and then once a second. */
  onWaiting?: ((waiting: Waiting) => void) | undefined;
}

async function findSeat(
  game: Game,
  url: string,
  { party, onWaiting }: Pick<QuickMatchOptions, "party" | "onWaiting">,
  options: Omit<JoinOptions, "roomId">,
): Promise<ClientRoom> {
  const { data = {}, token, signal } = options;
  const Socket = socketClass(options);
  const key = randomKey();
  const json = toJson("bad_data", "data", data, MAX_PLAYER_DATA_BYTES);
  const place = new QueueSocket(
    (events) => openSocket(Socket, url, token, events),
    { ...identityOf(game), key, json, party },
    (waiting) => {
      try {
        onWaiting?.(waiting);
      } catch (thrown) {
        console.error(thrown);
      }
    },
  );
  const leave = (): void =>
    place.close(new RollroomError("aborted", "The search was aborted.", { cause: signal?.reason }));
  if (signal?.aborted) leave();
  signal?.addEventListener("abort", leave);
  try {
    return await seatFromQueue(place, (roomId) =>
      takeReservedSeat(game, { ...options, roomId }, key),
    );
  } finally {
    signal?.removeEventListener("abort", leave);
    place.close();
  }
}

/**
 * Finds a match in one of the server's queues, and joins it. Resolves as `joinRoom` does.
 * In a page, a second call during a search, as from a double click, shares that search.
 *
 * @throws `queue_not_found`, `no_match`, `aborted`, or as `joinRoom` does, but never `room_full`.
 * @example
 * const room = await quickMatch(game, { url, queue: "casual", resume: true });
 */
export async function quickMatch<T extends GameTypes>(
  typedGame: Game<T>,
  typedOptions: QuickMatchOptions<T>,
): Promise<ClientRoom<T>> {
  const game = anyGame(typedGame);
  const { spectate: _, ...playRules } = playOptionRules(game);
  checkFields("bad_option", "options", typedOptions, {
    ...playRules,
    ...JOIN_RULES,
    resume: optional(aBoolean),
    queue: aName,
    party: optional(anObject),
    localPlayer: optional(anInteger(1)),
    region: optional(aString),
    onWaiting: optional(aFunction),
  });
  const {
    queue,
    party,
    localPlayer = 1,
    region,
    onWaiting,
    ...options
  } = typedOptions as QuickMatchOptions;
  if (party) checkFields("bad_option", "options.party", party, PARTY_RULES);
  const path = `${queuePath(tidyName(queue))}/socket`;
  const url = routeUrl(options.url, path, { region }).replace("http", "ws");
  const name = `rollroom ${url}${localPlayer > 1 ? ` ${localPlayer}` : ""}`;
  const partyId = tidyName(party?.id ?? "");

  async function find({ signal, onWaiting }: Searcher): Promise<ClientRoom> {
    // Before the queue, since a seat is held for only a few seconds.
    await prepare(game);
    const joining = { ...options, signal };
    const search = () => findSeat(game, url, { party, onWaiting }, joining);
    return options.resume
      ? resumeOrFind(game, joining, { queue: name, partyId }, search)
      : search();
  }

  const searcher = { signal: options.signal, onWaiting };
  // Outside a page, one program may well queue many players.
  const finding = inPage() ? searchOnce(`${name} ${partyId}`, searcher, find) : find(searcher);
  return (await finding) as ClientRoom<T>;
}
