// Rollroom as users run it: `serve` and `joinRoom`.
import { WebSocket } from "ws";
import { type ServeOptions, serve } from "../../../src/hosts/node.ts";
import { type JoinOptions, joinRoom } from "../../../src/page/index.ts";
import type { Game } from "../../../src/sim/game-types.ts";
import type { Netcode } from "../contender.ts";
import { slabGame } from "../games.ts";

export function rollroom(
  gameOf: (entities: number, idle?: boolean) => Game,
  serveOptions: ServeOptions = {},
  joinOptions: Partial<JoinOptions> = {},
): Netcode {
  let joins = 0;
  return {
    async serve(entities) {
      const game = gameOf(entities);
      let frame = 0;
      const counted: Game = {
        ...game,
        step(state, ctx) {
          frame = ctx.frame;
          game.step(state, ctx);
        },
      };
      const options = { ...serveOptions, port: 0, hostname: "127.0.0.1", log() {} };
      return {
        url: (await serve(counted, { dataDir: false, ...options })).url,
        frame: () => frame,
      };
    },

    async join(url, entities, idle) {
      const options = { ...joinOptions, ...(idle && { maxPredictionFrames: 0 }) };
      const game = gameOf(entities, idle);
      const roomId = `room ${Math.floor(joins++ / game.maxPlayers)}`;
      const room = await joinRoom(game, { ...options, url, roomId, WebSocket });
      room.view();
      return (direction) => {
        const { desyncs, reconnects } = room.stats;
        if (room.error || desyncs || reconnects)
          throw room.error ?? new Error("A client fell out.");
        room.setInput({ direction });
      };
    },
  };
}

export const defaults = rollroom(slabGame);
/** As often as Colyseus sends its patches. */
export const twentySends = rollroom(slabGame, { sendRateHz: 20 });
