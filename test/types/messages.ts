import { defineGame } from "rollroom";
import { joinRoom, type MessageOutcome } from "rollroom/client";
import { type Access, createWorker } from "rollroom/cloudflare";
import { serve } from "rollroom/node";
import { simulate } from "rollroom/testing";
import { expectTypeOf } from "vitest";
import { z } from "zod";

const game = defineGame({
  name: "typed",
  version: 1,
  tickRate: 30,
  maxPlayers: 4,
  input: {},
  payload: z.object({ level: z.number() }),
  playerData: z.object({ team: z.string() }),
  result: z.object({ won: z.boolean() }),
  messages: { chat: z.string(), ping: z.object({ x: z.number().default(0) }) },
  setup: () => ({ round: 1 }),
  step() {},
  messageVisibleTo(state, to, message) {
    if (message.name === "ping") expectTypeOf(message.data.x).toEqualTypeOf<number>();
    return state.round > 1 || to?.data.team === message.from.data.team;
  },
  rematchPayload: (_, { payload, result }) => ({ level: payload.level + +result.won }),
});

const room = await joinRoom(game, { url: "", roomId: "" });
expectTypeOf(await room.sendMessage("ping", {})).toEqualTypeOf<MessageOutcome>();
// @ts-expect-error no such message
room.sendMessage("caht", "gg");
// @ts-expect-error chat is text
room.sendMessage("chat", 1);
room.on("message", ({ name, data, playerId }) => {
  if (name === "chat") expectTypeOf(data).toEqualTypeOf<string>();
  expectTypeOf(playerId).toEqualTypeOf<number | null>();
});

declare const anyPayload: unknown;
const server = await serve(game, {
  queues: { fixed: { payload: anyPayload }, made: { payload: ({ players }) => players.length } },
  async onMessage({ name, data, player }) {
    expectTypeOf(player.data.team).toEqualTypeOf<string>();
    return name !== "chat" || { data: data.trim() };
  },
});
server.sendMessage((await server.createRoom()).id, { name: "chat", data: "hi", to: [1] });
// @ts-expect-error chat is text
server.sendMessage("a", { name: "chat", data: 1 });
// @ts-expect-error no message has such data
serve(game, { onMessage: () => ({ data: 1 }) });
// @ts-expect-error it must say yes or no
serve(game, { onMessage() {} });

const worker = createWorker(game, {
  authorize: ({ env }: Access<{ OPEN: boolean }>) => env.OPEN,
  onMessage: (_, env) => env.OPEN,
  queues: { made: { payload: (_, env) => expectTypeOf(env.OPEN).toEqualTypeOf<boolean>() } },
});
worker.createRoom({ OPEN: true }, { users: ["ann"] });
worker.sendMessage({ OPEN: true }, "a", { name: "ping", data: {} });

simulate(game, { script: (world) => world.sendMessage({ name: "chat", data: "hi" }) });
