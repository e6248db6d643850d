import { links, simulate } from "rollroom/testing";
import game from "../../examples/arena/game.ts";
import { quantile, type Row } from "../benchmark.ts";

const JOINS = 21;

/** The bots play, and at each of `frames` a player comes and goes `JOINS` times. Gives medians. */
export async function joinCost(frames: readonly number[]): Promise<Row[]> {
  const rows: Row[] = [];
  const { problems } = await simulate(game, {
    link: links.cable,
    script(world) {
      // A room runs only while someone is in it.
      world.join({ spectate: true });
      world.run(100);
      const join = () => {
        const [startMs, realMs] = [world.timeMs, performance.now()];
        const player = world.join({ play: false });
        while (!player.joined) world.run(1);
        const cpuMs = performance.now() - realMs;
        const cost = { bytes: player.stats.bytesReceived, waitMs: world.timeMs - startMs, cpuMs };
        player.room.leave();
        world.run(50);
        return cost;
      };
      for (const frame of frames) {
        world.run(((frame - world.status().frame) * 1000) / game.tickRate);
        const costs = Array.from({ length: JOINS }, join);
        const median = (figure: keyof (typeof costs)[0]): number =>
          quantile(
            costs.map((cost) => cost[figure]),
            0.5,
          );
        rows.push({
          "from frame": frame,
          "bytes received": median("bytes"),
          "wait on a 30 ms link": `${median("waitMs")} ms`,
          "CPU, room and clients": `${median("cpuMs").toFixed(1)} ms`,
        });
      }
    },
  });
  if (problems.length) throw new Error(problems.join("\n"));
  return rows;
}
