// A process that serves or fills a room of the example itself, which its page can join.
import example from "../../examples/blobs/game.ts";
import type { Game } from "../../src/sim/game-types.ts";
import { answer } from "../child-process.ts";
import { fill, serve } from "./sockets.ts";

const game = example as unknown as Game;

const calls = {
  serve: async () => (await serve(game)).url,
  fill: (url: string, players: number) => fill(game, url, players),
};

export type Calls = typeof calls;

answer(calls);
