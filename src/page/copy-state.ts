import { anyGame } from "../sim/game.ts";
import type { Game, GameTypes } from "../sim/game-types.ts";
import { effectDataOf } from "../sim/state/plain/plain.ts";

/**
 * A copy of a state, a view or any part of one, which a page may keep, change or freeze. It costs
 * what one copy in a rollback does.
 *
 * @throws `bad_game` or `bad_state` for what would have to be freed, such as a physics world.
 * @example
 * room.on("confirmed", ({ state }) => store.dispatch(scored(copyState(game, state.scores))));
 */
export function copyState<T extends GameTypes, Value>(game: Game<T>, value: Value): Value {
  const { store } = anyGame(game);
  const isWhole =
    store.type &&
    !store.dispose &&
    Object.prototype.isPrototypeOf.call(store.type.prototype, value as object);
  return (isWhole ? store : effectDataOf(store)).copy(value) as Value;
}
