// A process of the benchmark. This file is bundled with the checkout that is measured.
import { answer } from "../child-process.ts";
import { type Case, roomOptionsOf } from "./cases.ts";
import { gameOf, hasInterest } from "./games.ts";
import { fill, measureServer, serve } from "./sockets.ts";
import { runClient, runRoom } from "./virtual.ts";

const calls = {
  hasInterest,
  runRoom,
  runClient,
  serve: async (it: Case) => (await serve(gameOf(it), roomOptionsOf(it))).url,
  fill: (it: Case, url: string, players: number) => fill(gameOf(it), url, players),
  measureServer,
};

export type Calls = typeof calls;

answer(calls);
