// What any fragment may use. One that uses something which is only declared is compiled, not run.
import type { TypesOf } from "rollroom";
import type { ClientRoom } from "rollroom/client";
import game from "./game.ts";

export { readFileSync } from "node:fs";
export { custom, defineGame, plain } from "rollroom";
export { joinRoom } from "rollroom/client";
export { createWorker } from "rollroom/cloudflare";
export { serve } from "rollroom/node";
export { links, simulate } from "rollroom/testing";
export { expect, test } from "vitest";
export { game };

export const url = "http://localhost:8787";
export const roomId = "friday";
export const someGame = {
  name: "some",
  version: 1,
  tickRate: 30,
  maxPlayers: 4,
  input: {},
  step() {},
};

export declare const room: ClientRoom<TypesOf<typeof game>>;
export declare const canvas: HTMLCanvasElement;
export declare function draw(state: unknown): void;
export const findUser = async (token?: string) => (token ? { id: token, rating: 1200 } : undefined);
