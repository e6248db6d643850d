// A player in a healthy room. It has a process of its own, so that the attack's work is not counted.
// On SIGTERM it prints the frames a second that it got, and the longest gap between two.
import process from "node:process";
import { Crowd } from "../../../src/cli/load/crowd.ts";
import { LightClient } from "../../../src/cli/load/light-client.ts";
import { prepare } from "../../../src/sim/game.ts";
import { gameOf } from "../../../test/operating/fixture/game.ts";

const game = gameOf();
await prepare(game);
const player = new LightClient(new Crowd(game), {
  url: `${process.env.URL}`,
  roomId: "healthy",
});
await player.joined;

const [startMs, firstFrame] = [performance.now(), player.frame];
let [lastMs, gapMs] = [startMs, 0];
player.onFrame = (_, atMs) => {
  gapMs = Math.max(gapMs, atMs - lastMs);
  lastMs = atMs;
};
process.on("SIGTERM", () => {
  const nowMs = performance.now();
  const rate = (1000 * (player.frame - firstFrame)) / (nowMs - startMs);
  console.log(JSON.stringify({ rate, gapMs: Math.max(gapMs, nowMs - lastMs) }));
  process.exit();
});
console.log("listening -");
