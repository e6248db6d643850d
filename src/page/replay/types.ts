import type { RollroomError } from "../../base/error.ts";
import type { ClientRoom } from "../../client-sdk/types.ts";
import type { GameTypes } from "../../sim/game-types.ts";

export interface ReplayOptions {
  /** Where to start. Default: the first frame. */
  frame?: number | undefined;
  /** Default: false. */
  paused?: boolean | undefined;
  /** Default: 1. */
  speed?: number | undefined;
}

/**
 * A recorded match, for code that draws a room. It has no timer: each `view` moves it on by the
 * time since the last one, and plays the effects of the frames that it passed.
 */
export interface ReplayPlayer<T extends GameTypes = GameTypes>
  extends Pick<ClientRoom<T>, "view" | "onEffect"> {
  /** As for a spectator. */
  readonly playerId: null;
  readonly frame: number;
  /** The exact state on `frame`. It is live: read it, and keep none of it. */
  readonly state: T["state"];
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
  /** Frees the state. `view` and `seek` then throw `closed`. */
  close(): void;
}
