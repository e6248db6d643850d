import type { RollroomError } from "../../base/error.ts";
import type { ClientRoom } from "../../client-sdk/types.ts";
import type { CommandOf, GameTypes, Player } from "../../sim/game-types.ts";

export interface ReplayOptions {
  /** Where to start. Default: the first frame. */
  frame?: number | undefined;
  /** Default: false. */
  paused?: boolean | undefined;
  /** Default: 1. */
  speed?: number | undefined;
  /** The player whose view to show: see `watchAs`. Default: none. */
  playerId?: number | null | undefined;
}

/**
 * A recorded match, for code that draws a room. It has no timer: each `view` moves it on by the
 * time since the last one, and plays the effects of the frames that it passed.
 */
export interface ReplayPlayer<T extends GameTypes = GameTypes>
  extends Pick<ClientRoom<T>, "level" | "view" | "onEffect"> {
  /** Whose view is shown. Null, as for a spectator, until `watchAs` names a player. */
  readonly playerId: number | null;
  readonly frame: number;
  /** The exact state on `frame`. It is live: read it, and keep none of it. */
  readonly state: T["state"];
  /** Who was in the match on `frame`, each with that frame's input. */
  readonly players: readonly Player<T>[];
  /** The commands that took effect on `frame`. */
  readonly commands: readonly (CommandOf<T["commands"]> & { readonly playerId: number })[];
  /** The span that this version of the game can play. */
  readonly firstFrame: number;
  readonly lastFrame: number;
  /** The file was cut short, so the match went on after `lastFrame`. */
  readonly truncated: boolean;
  /**
   * The frame on which playback was seen to differ from the recording, as it does once the game's
   * rules have changed. It turns null again at the next snapshot.
   */
  readonly desyncFrame: number | null;
  /** Why playback cannot go on from here. A `seek` that succeeds clears it. */
  readonly error: RollroomError | null;
  paused: boolean;
  /** From 0 to 64; 1 is real time. Anything else throws `bad_option`. */
  speed: number;
  /**
   * Goes to the nearest frame that the replay has, playing no effects. Until then the player
   * stands still. A later seek takes over, and this one then resolves without arriving.
   *
   * @throws `bad_option`, `bad_replay`, `game_error` or `closed`, and stays where it was.
   */
  seek(frame: number): Promise<void>;
  /** Pauses, and seeks by this many frames, forward or back. Default: 1. Steps add up. */
  step(frames?: number): Promise<void>;
  /**
   * Shows the match as this player saw it: what they were sent, and with lag compensation, each
   * owner as far in the past as their page drew it. Null goes back to the spectator's view.
   *
   * @throws as `seek` does.
   */
  watchAs(playerId: number | null): Promise<void>;
  /** Frees the state. `view` and `seek` then throw `closed`. */
  close(): void;
}
