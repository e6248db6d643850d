import { aBoolean, aFunction, checkFields, optional } from "../base/validate.ts";

export interface EffectOptions<Data> {
  /**
   * What makes two emissions the same effect. With a key, one that a rollback moves by up to a
   * quarter of a second, or whose other data changes, is not cancelled and played again.
   */
  key?(data: Data): unknown;
  /** Play it only once it is certain, as befits a victory. */
  readonly confirmedOnly?: boolean;
}

export interface Effect<Data = unknown> extends EffectOptions<Data> {
  readonly kind: "effect";
  /** Never set: it carries the type. */
  readonly data?: Data;
}

/** One call of `ctx.emit`. */
export interface Emission {
  readonly name: string;
  readonly data: unknown;
  /** It came after a random draw that a prediction made up, so it waits for the room's word. */
  readonly invented?: true;
}

/**
 * Declares something to show or play. An effect is never state.
 *
 * @example
 * effects: { hit: effect<{ shot: number; x: number }>({ key: (hit) => hit.shot }) }
 */
export function effect<Data = void>(options: EffectOptions<Data> = {}): Effect<Data> {
  const rules = { key: optional(aFunction), confirmedOnly: optional(aBoolean) };
  checkFields("bad_game", "effect's options", options, rules);
  return { ...options, kind: "effect" };
}
