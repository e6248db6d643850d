import { type Context, defineGame, type TypesOf } from "rollroom";
import { copyState, joinRoom } from "rollroom/client";
import { stateMode } from "rollroom/state-mode";
import { expectTypeOf } from "vitest";

const game = defineGame({
  name: "caves",
  version: 1,
  tickRate: 30,
  maxPlayers: 4,
  input: {},
  payload: (value) => ({ row: `${value}` }),
  level: ({ row }) => ({ solid: Uint8Array.from(row, Number), width: row.length }),
  setup: (ctx) => ({ x: ctx.level.width }),
  step(state, ctx) {
    expectTypeOf(ctx.level.width).toEqualTypeOf<number>();
    // @ts-expect-error: the level has no such field
    state.x = ctx.level.height;
  },
});

expectTypeOf<Context<TypesOf<typeof game>>["inRoom"]>().toEqualTypeOf<boolean>();

stateMode(game, {
  visibleTo: (state, _player, _copy, level) => ({ x: Math.min(state.x, level.width) }),
  payloadVisibleTo: (payload) => payload,
  secureRandom: true,
});

const room = await joinRoom(game, { url: "", roomId: "" });
expectTypeOf(room.level.width).toEqualTypeOf<number>();
expectTypeOf(copyState(game, room.view())).toEqualTypeOf<{ x: number }>();
