// A player in a healthy room. It has a process of its own, so that the attack's work is not counted.
// On SIGTERM it prints the frames a second that it got, and the longest gap between two.
import process from "node:process";
import { identityOf } from "../../../src/protocol/identity.ts";
import { HEARTBEAT_MS } from "../../../src/protocol/limits.ts";
import { prepare } from "../../../src/sim/game.ts";
import { gameOf } from "../../../test/operating/fixture/game.ts";
import { Visitor } from "../visitor.ts";

const game = gameOf();
await prepare(game);
const player = new Visitor(`${process.env.URL}`, "healthy", "player", identityOf(game));
await player.joined;
setInterval(() => player.ping(), HEARTBEAT_MS);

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
