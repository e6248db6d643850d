import type { Effect, Emission } from "../effect.ts";
import type { Focus } from "../view/focus.ts";
import type { Located } from "./entities.ts";
import type { Area, Place } from "./near.ts";

/** What `interest` returns. */
export interface Interest<State = unknown> {
  /** Never set: it carries the type. */
  readonly state?: State;
  /** @internal */
  readonly collections: readonly Located[];
  /**
   * @internal What a player, or with null a spectator, is near. Null is nothing. The area is a copy,
   * and holds while the state changes.
   */
  areaOf(state: unknown, player: object | null): Area | null;
  /** @internal A game brings its own, so that a page whose game has no `interest` does not carry the code. */
  viewpoint(viewer: Viewer, effects: Readonly<Record<string, Effect>>): Viewpoint;
}

export interface Viewer {
  /** Null for a spectator. */
  readonly playerId: number | null;
}

/** What a viewpoint reads of a simulation. */
export interface Scene {
  readonly frame: number;
  readonly state: unknown;
  readonly roster: readonly { readonly player: { readonly id: number } }[];
  /** Only a prediction has it. */
  readonly culling?: Culling | undefined;
}

/** What one page's prediction may skip. */
export interface Culling {
  /** Whether the prediction has skipped anything, and so is wrong even if every guess is right. */
  readonly hasCulled: boolean;
  isCulled(place: Place): boolean;
  /** The prediction starts again from this frame. */
  rewind(confirmed: Scene): void;
  /** The prediction has made a frame. Gives its effects, with those marked that must wait for the room. */
  stepped(predicted: Scene, emitted: Emission[]): Emission[];
  /** Whether the viewer has come near what the prediction left out, which must then be made again. */
  isOutrun(): boolean;
}

/** What one viewer's page predicts, keeps and draws, in a mode that sends it everything. */
export interface Viewpoint extends Focus {
  readonly culling: Culling;
  /** This frame is about to be captured. */
  turnTo(scene: Scene): void;
  /** What `draw` makes of the newest frame, less what is far. */
  show(newest: Scene, draw: () => unknown): unknown;
}
