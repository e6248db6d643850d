// If this fails, fix the code and never the file.
import { readFileSync } from "node:fs";
import { verifyReplay } from "rollroom/testing";
import { expect, test } from "vitest";
import game from "./respawn.ts";

test("a match of release 0.2.0 goes on with what seenBy gave then", async () => {
  const replay = readFileSync("test/kept/releases/0.2.0/respawn.replay");
  const { mismatch, frames, skippedFrames } = await verifyReplay(game, replay);
  expect([mismatch, frames > 150, skippedFrames]).toEqual([null, true, 0]);
});
