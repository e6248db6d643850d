// `npm run types` compiles this folder against the built declarations. Nothing here runs.
import {
  blend,
  type Context,
  defineGame,
  effect,
  type InputOf,
  input,
  lagCompensation,
  type SetupContext,
  type SlabOf,
  type StateOf,
  slab,
  type TypesOf,
  table,
  throttle,
} from "rollroom";
import { expectTypeOf } from "vitest";
import { z } from "zod";

export interface State {
  level: string;
  players: Map<number, { x: number; name: string }>;
  shots: { id: number; x: number }[];
}

const fixed = { name: "typed", version: 1, tickRate: 60, maxPlayers: 4 };

export const game = defineGame({
  ...fixed,
  input: {
    x: input.axis(),
    aim: input.angle(),
    gear: input.int(1, 5),
    turn: input.delta(-1, 1),
    fire: input.button(),
    dash: input.press(),
  },
  effects: { tagged: effect<{ by: number }>(), whistle: effect() },
  payload: z.object({ level: z.string() }),
  playerData: (value) => ({ name: String(Object(value).name) }),
  commands: {
    build: z.object({ at: z.number(), kind: z.string().default("wall") }),
    say: (value) => String(value),
  },
  events: { gift: z.number() },
  setup: (ctx): State => ({ level: ctx.payload.level, players: new Map(), shots: [] }),
  onJoin(state, player) {
    expectTypeOf(state).toEqualTypeOf<State>();
    expectTypeOf(player.data).toEqualTypeOf<{ name: string }>();
  },
  onCommand(_state, _player, command) {
    if (command.name === "say") expectTypeOf(command.data).toEqualTypeOf<string>();
    else expectTypeOf(command.data).toEqualTypeOf<{ at: number; kind: string }>();
  },
  onEvent(_state, event) {
    expectTypeOf(event.data).toEqualTypeOf<number>();
  },
  step(state, ctx) {
    expectTypeOf(ctx.payload).toEqualTypeOf<{ level: string }>();
    ctx.emit("tagged", { by: 1 });
    ctx.emit("whistle");
    // @ts-expect-error a misspelt effect
    ctx.emit("taged", { by: 1 });
    // @ts-expect-error a misspelt field of an effect
    ctx.emit("tagged", { bye: 1 });
    // @ts-expect-error an effect without its data
    ctx.emit("tagged");
    // @ts-expect-error a misspelt field of the state
    state.player.clear();
    for (const player of ctx.players) {
      // @ts-expect-error a misspelt input
      player.input.dahs;
      // @ts-expect-error inputs are read-only
      player.input.x = 1;
    }
  },
});

expectTypeOf<StateOf<typeof game>>().toEqualTypeOf<State>();
expectTypeOf<InputOf<typeof game>>().toEqualTypeOf<{
  readonly x: number;
  readonly aim: number;
  readonly gear: number;
  readonly turn: number;
  readonly fire: boolean;
  readonly dash: boolean;
}>();

// Rules in another file.
export function whistle(ctx: Context<TypesOf<typeof game>>): void {
  // @ts-expect-error an effect that carries nothing
  ctx.emit("whistle", 1);
}

// The state needs no annotation, and `setup` can be written elsewhere.
const setup = (ctx: SetupContext) => ({ count: ctx.random.int(1, 6) });
const least = { ...fixed, input: {}, setup };
const bare = defineGame({
  ...least,
  step(_state, ctx) {
    // @ts-expect-error a game without effects
    ctx.emit("anything");
  },
});
expectTypeOf<StateOf<typeof bare>>().toEqualTypeOf<{ count: number }>();

// @ts-expect-error a misspelt hook
defineGame({ ...least, step() {}, onJion() {} });
// @ts-expect-error no step
defineGame(least);
// @ts-expect-error an input kind that was not called
defineGame({ ...least, input: { x: input.axis }, step() {} });
// @ts-expect-error a migration to another state
defineGame({ ...least, step() {}, migrate: () => ({ total: 0 }) });

blend<State>({
  players: { each: { x: "linear" }, owner: (_, id) => id },
  shots: { each: { x: "linear" }, id: (shot) => shot.id },
});
// @ts-expect-error a misspelt field
blend<State>({ players: { each: { y: "linear" } } });
// @ts-expect-error a string does not blend
blend<State>({ level: "linear" });
// @ts-expect-error an array's entities need an id
blend<State>({ shots: { each: { x: "linear" } } });

// Lag compensation lists only what the game declares, and a slab's table blends by its columns.
const ants = slab({ ants: table(8, { x: "f32", by: "u8" }) });
const aimed = {
  ...fixed,
  input: { fire: input.press() },
  store: ants,
  setup: () => ants.create(),
  view: blend<SlabOf<typeof ants>>({ ants: { each: { x: "linear" }, owner: (ant) => ant.by } }),
};
defineGame({
  ...aimed,
  rewind: lagCompensation({ inputs: ["fire"] }),
  step(_state, ctx) {
    for (const player of ctx.players) {
      expectTypeOf(ctx.seenBy(player).ants.columns.x[0]).toEqualTypeOf<number | undefined>();
    }
  },
});
// @ts-expect-error a misspelt input
defineGame({ ...aimed, step() {}, rewind: lagCompensation({ inputs: ["fier"] }) });
// @ts-expect-error a command that the game lacks
defineGame({ ...aimed, step() {}, rewind: lagCompensation({ commands: ["fire"] }) });
// @ts-expect-error a misspelt column
blend<SlabOf<typeof ants>>({ ants: { each: { y: "linear" } } });

const throttled = defineGame({
  ...least,
  input: { aim: throttle(input.angle()), fire: input.button() },
  exactInputFrame: (state, player) => (player.input.fire ? state.count : undefined),
  step() {},
});
expectTypeOf<InputOf<typeof throttled>["aim"]>().toEqualTypeOf<number>();
// @ts-expect-error a button is not analog
throttle(input.button());
// @ts-expect-error a number that the entity lacks
blend<State>({ players: { each: { x: "linear" }, owner: (_, id) => id, inputs: { y: "x" } } });
