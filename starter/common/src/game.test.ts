import { links, simulate, syncTest } from "rollroom/testing";
import { expect, test } from "vitest";
import game from "./game.ts";

test("four players on a mobile network agree with the room", async () => {
  const { problems } = await simulate(game, { players: 4, link: links.mobile });
  expect(problems).toEqual([]);
}, 60_000);

test("a rollback or a snapshot changes nothing", async () => {
  const { failure } = await syncTest(game);
  expect(failure?.message).toBeUndefined();
}, 60_000);
