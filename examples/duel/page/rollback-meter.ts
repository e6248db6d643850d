// What the switch shows: a bar for each rollback, with a block for each frame that was guessed wrong.
import type { Stats } from "rollroom/client";
import { byId, write } from "./dom.ts";

const BAR = 4;
const BLOCK = 5;

const canvas = byId<HTMLCanvasElement>("rollbacks");
const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
const toggle = byId<HTMLInputElement>("show-rollbacks");
/** One for each draw, newest last. */
const bars: number[] = [];
let rollbacks = 0;

export function showRollbacks(stats: Stats): void {
  const { inputDelayFrames, rollbackFrames, rttMs } = stats;
  if (bars.push(stats.rollbacks > rollbacks ? rollbackFrames : 0) > canvas.width / 2) bars.shift();
  rollbacks = stats.rollbacks;
  byId("meter").hidden = !toggle.checked;
  if (!toggle.checked) return;
  write(
    "figures",
    `Delay ${inputDelayFrames} · Rollback ${rollbackFrames} · ${Math.round(rttMs)} ms`,
  );
  pen.clearRect(0, 0, canvas.width, canvas.height);
  for (const [i, frames] of bars.entries()) {
    for (let block = 1; block <= frames; block++) {
      pen.fillStyle = block > 5 ? "#ff5d73" : block > 3 ? "#ffd166" : "#7af0c8";
      pen.fillRect(2 * i, canvas.height - block * BLOCK, BAR, BLOCK - 1);
    }
  }
}
