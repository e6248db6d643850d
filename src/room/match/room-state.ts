import { fail } from "../../base/error.ts";
import { stateAsJson } from "../../sim/state/as-json.ts";
import { inspectState } from "../../sim/state/inspect.ts";
import type { Lifecycle } from "../lifecycle.ts";
import { MAX_SHOWN_STATE_BYTES } from "../limits.ts";

/** The body of `GET /rooms/:id/state`. */
export interface RoomState {
  readonly epoch: number;
  /** The newest committed frame. */
  readonly frame: number;
  /** Who the players in the state are, by their `id`. */
  readonly players: readonly { id: number; userId?: string }[];
  /** All of it, as JSON to be read: a Map is a list of pairs, and a Set or a typed array a list. */
  readonly state: unknown;
}

/** @throws `bad_request` for a state that is too large, or as opening the room does. */
export function stateOf(life: Lifecycle): RoomState {
  const bytes = life.journal?.stateSize.bytes ?? 0;
  if (bytes > MAX_SHOWN_STATE_BYTES) {
    fail(
      "bad_request",
      `The room's state is ${bytes} bytes, and at most ${MAX_SHOWN_STATE_BYTES} are shown as JSON. Download a clip of its replay instead.`,
    );
  }
  const { game, frame, roster, state } = life.open().simulation;
  return {
    epoch: life.epoch,
    frame,
    players: roster
      .filter(({ player }) => !player.bot)
      .map(({ player: { id } }) => ({ id, ...life.userOf(id) })),
    state: stateAsJson(inspectState(game, state)),
  };
}
