import { Hono } from "hono";
import { defineGame, effect, input } from "rollroom";
import { joinRoom } from "rollroom/client";
import { type Access, createWorker, type LogEntry, type MatchEnd } from "rollroom/cloudflare";
import { type ServeOptions, serve } from "rollroom/node";
import { simulate } from "rollroom/testing";
import { expectTypeOf } from "vitest";
import { z } from "zod";

const game = defineGame({
  name: "typed",
  version: 1,
  tickRate: 30,
  maxPlayers: 4,
  input: { x: input.axis() },
  playerData: z.object({ name: z.string(), level: z.number().default(1) }),
  result: z.object({ winner: z.number() }),
  events: { gift: z.number() },
  commands: { say: z.string() },
  effects: { kill: effect<{ by: number }>() },
  bots: {
    fillTo: 2,
    data: (slot) => ({ name: `Bot ${slot}` }),
    play(state, bot) {
      expectTypeOf(bot.data.level).toEqualTypeOf<number>();
      return { x: state.goal };
    },
  },
  setup: () => ({ goal: 1 }),
  onEvent() {},
  onCommand() {},
  step(_, ctx) {
    ctx.kick(1, { reason: "Idle.", ban: true });
    ctx.end({ winner: 1 });
    // @ts-expect-error not the game's result
    ctx.end({ winner: "Ada" });
    // @ts-expect-error this game's end has a result
    ctx.end();
  },
});

defineGame({
  ...{ name: "bad bot", version: 1, tickRate: 30, maxPlayers: 4 },
  input: { x: input.axis() },
  // @ts-expect-error an axis is a number
  bots: { play: () => ({ x: true }) },
  setup: () => ({}),
  step: (_, ctx) => ctx.end(),
});

(await joinRoom(game, { url: "", roomId: "" })).on("end", ({ result }) => {
  expectTypeOf(result).toEqualTypeOf<{ winner: number }>();
});

serve(game, {
  authorize: async ({ token }) =>
    token ? { userId: token, data: { name: "Ada" } } : { refuse: "No." },
  log(entry) {
    if (entry.event === "joined") expectTypeOf(entry.playerId).toEqualTypeOf<number>();
    if (entry.event === "command_rejected") expectTypeOf(entry.name).toEqualTypeOf<"say">();
    // @ts-expect-error no such event
    if (entry.event === "joind") console.log(entry.anyDetail);
  },
  onEnd({ result, players }) {
    expectTypeOf(result.winner).toEqualTypeOf<number>();
    expectTypeOf(players[0]?.data.name).toEqualTypeOf<string | undefined>();
  },
  onEffect: { kill: async ({ data }) => expectTypeOf(data).toEqualTypeOf<{ by: number }>() },
});
// @ts-expect-error no such effect
serve(game, { onEffect: { kil() {} } });
// @ts-expect-error a name is a string
serve(game, { authorize: () => ({ data: { name: 7 } }) });
// @ts-expect-error and so on Cloudflare, and behind a promise
createWorker(game, { authorize: async ({ token }) => !!token && { data: { name: 7 } } });
// @ts-expect-error a misspelt field
serve(game, { authorize: () => ({ data: { nmae: "Ada" } }) });
// @ts-expect-error a user's id is a string
serve(game, { authorize: () => ({ userId: 7 }) });

// What the parser has yet to check stays allowed, as do options that were typed for any game.
declare const claims: Record<string, unknown>;
serve(game, { authorize: ({ data }) => ({ data }) });
serve(game, { authorize: () => ({ data: claims }) });
serve(game, { authorize: () => ({ data: { name: claims.name, admin: true } }) });
serve(game, { authorize: ({ request }) => ({ data: { name: request.headers.get("name") } }) });
serve(game, {} as ServeOptions);
serve(game, { log: (entry: LogEntry) => console.log(entry.anyDetail) });
serve(game, { log: ({ level, message }) => level === "error" && console.log(message) });
createWorker(game, {
  authorize: ({ env }: Access<{ OPEN: boolean }>) => env.OPEN,
  onEnd: (end: MatchEnd) => end.result,
  onEffect: { kill: (_, env) => expectTypeOf(env.OPEN).toEqualTypeOf<boolean>() },
});

const server = await serve(game, {
  mount: (routes, server) =>
    new Hono()
      .post("/gift", async (c) => c.json(await server.sendEvent("a", { name: "gift", data: 1 })))
      .route("/", routes),
  onEffect: {
    async kill({ roomId, data }) {
      await server.kick(roomId, { playerId: data.by });
    },
  },
});
// @ts-expect-error the server has kept its types
server.sendEvent("a", { name: "gift", data: "1" });

const { ends } = await simulate(game, {
  onEffect: { kill: ({ data }) => expectTypeOf(data.by).toEqualTypeOf<number>() },
});
expectTypeOf(ends[0]?.result.winner).toEqualTypeOf<number | undefined>();
