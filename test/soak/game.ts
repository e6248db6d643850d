import { defineGame } from "../../src/sim/index.ts";
import { probeRules } from "../support/games.ts";

/**
 * The probe with what a seed's features add. `watch` is given each state that was just stepped or
 * restored, which is how the soak sees inside a room that has opened from storage.
 */
export function gameOf({ tickRate, playerCount }, parts, watch) {
  const merged = (field) => Object.assign({}, ...parts.map((part) => part[field]));
  const [commands, events] = [merged("commands"), merged("events")];
  const parsers = (handlers) =>
    Object.fromEntries(Object.keys(handlers).map((name) => [name, (data) => data]));
  const rules = { ...probeRules, ...merged("rules") };
  const extended = (hook) => {
    const hooks = [rules, ...parts].flatMap((part) => part[hook] ?? []);
    return (...args) => {
      for (const run of hooks) run(...args);
    };
  };
  const step = extended("step");
  const game = defineGame({
    ...rules,
    tickRate,
    // A page that is loaded again may take a new seat while its old one is held.
    maxPlayers: parts.reduce((sum, { extraSeats = 0 }) => sum + extraSeats, 2 * playerCount + 8),
    commands: { ...rules.commands, ...parsers(commands) },
    events: parsers(events),
    effects: { ...rules.effects, ...merged("effects") },
    setup(ctx) {
      const state = rules.setup(ctx);
      for (const part of parts) part.setup?.(state, ctx);
      return state;
    },
    onJoin: extended("onJoin"),
    onLeave: extended("onLeave"),
    onCommand(state, player, command, ctx) {
      if (command.name in commands) commands[command.name](state, command.data, ctx);
      else rules.onCommand(state, player, command, ctx);
    },
    onEvent: (state, { name, data }, ctx) => void events[name](state, data, ctx),
    step(state, ctx) {
      step(state, ctx);
      watch(state);
    },
    afterRestore: watch,
  });
  return parts.reduce((wrapped, part) => part.wrap?.(wrapped) ?? wrapped, game);
}
