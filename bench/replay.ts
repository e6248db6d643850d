// The size of a long replay of the arena, recorded by a real room from eight real clients.
import { input, type Random, type TypesOf } from "rollroom";
import type { ClientRoom } from "rollroom/client";
import { playReplay } from "rollroom/replay";
import { links, simulate, verifyReplay } from "rollroom/testing";
import game from "../examples/arena/game.ts";
import { distance } from "../examples/arena/rules/field.ts";
import { InputLayout } from "../src/sim/input/layout.ts";
import { RECORDING_PREFIX } from "../src/storage/rows.ts";
import type { VirtualWorld } from "../src/testing/world.ts";
import { type Benchmark, count, printTable, quantile } from "./benchmark.ts";

const DRAW_HZ = 60;
const TURNS_PER_SECOND = 4;
const TRIGGERS_PER_SECOND = 2;
const DASHES_PER_SECOND = 0.5;
const SEEKS = 40;

type Room = ClientRoom<TypesOf<typeof game>>;

const UNTHROTTLED = {
  ...game,
  layout: new InputLayout({ ...game.input, x: input.axis(), y: input.axis(), aim: input.angle() }),
};

/** Someone who never rests. The mouse follows the nearest ship, shakily, on every draw. */
function busyHands(room: Room, random: Random): () => void {
  const happens = (perSecond: number): boolean => random.next() < perSecond / DRAW_HZ;
  const held = { x: 0, y: 0, fire: true };
  return () => {
    const { ships } = room.predicted.state;
    const own = ships.get(room.playerId ?? NaN);
    if (!own) return;
    const [target = own] = [...ships.values()]
      .filter((ship) => ship !== own)
      .sort((a, b) => distance(a, own) - distance(b, own));
    const aim = Math.atan2(target.y - own.y, target.x - own.x) + 0.2 * (random.next() - 0.5);
    if (happens(TURNS_PER_SECOND))
      Object.assign(held, { x: random.int(-1, 1), y: random.int(-1, 1) });
    if (happens(TRIGGERS_PER_SECOND)) held.fire = !held.fire;
    room.setInput({ ...held, aim, dash: happens(DASHES_PER_SECOND) });
  };
}

async function timed<T>(work: () => Promise<T>): Promise<[result: T, ms: number]> {
  const startMs = performance.now();
  return [await work(), performance.now() - startMs];
}

export default {
  summary: "Records the arena with eight busy players, and measures the replay.",
  options: {
    minutes: { value: "N", help: "The length of the match. Default: 60." },
    raw: { help: "Send the mouse on every draw, as the arena would without throttle." },
  },
  async run(options) {
    const minutes = count(options, "minutes", 60, 600);
    let rates = { inputs: 0, rows: 0, storedBytes: 0 };
    const { problems, replay } = await simulate(options.raw ? UNTHROTTLED : game, {
      link: links.cable,
      script(world) {
        // Prediction is most of a client's work, and a replay holds only what the room committed.
        const players = Array.from({ length: game.maxPlayers }, () =>
          world.join({ play: false, maxPredictionFrames: 0 }),
        );
        while (!players.every(({ joined }) => joined)) world.run(100);
        const hands = players.map(({ room }) => busyHands(room, world.random));
        for (let draw = 0; draw < minutes * 60 * DRAW_HZ; draw++) {
          for (const move of hands) move();
          world.run(1000 / DRAW_HZ);
        }
        const { inputs, rowsWritten } = world.status().figures;
        const seconds = world.timeMs / 1000;
        const tape = [...(world as unknown as VirtualWorld).server.storage.rows]
          .filter(([key]) => key.startsWith(RECORDING_PREFIX))
          .reduce((sum, [, row]) => sum + row.length, 0);
        rates = {
          inputs: inputs / seconds / players.length,
          rows: rowsWritten / seconds,
          storedBytes: tape / seconds,
        };
      },
    });
    if (problems.length) throw new Error(problems.join("\n"));

    const [bytes, exportMs] = await timed(replay);
    const [{ ok, frames }, verifyMs] = await timed(() => verifyReplay(game, bytes));
    if (!ok) throw new Error("The replay does not verify.");
    const player = await playReplay(game, bytes);
    const seeksMs: number[] = [];
    for (let i = 1; i <= SEEKS; i++) {
      seeksMs.push((await timed(() => player.seek(((i * 0.618) % 1) * frames)))[1]);
    }
    printTable(`${minutes} minutes of the arena, ${frames} frames`, [
      {
        "inputs/s a player": rates.inputs.toFixed(1),
        bytes: bytes.length,
        "MB an hour": (((bytes.length / frames) * 3600 * game.tickRate) / 1e6).toFixed(2),
        "stored MB an hour": ((rates.storedBytes * 3600) / 1e6).toFixed(2),
        "rows/s": rates.rows.toFixed(2),
        "export ms": exportMs.toFixed(0),
        "verify s": (verifyMs / 1000).toFixed(1),
        "seek ms, median": quantile(seeksMs, 0.5).toFixed(0),
        "seek ms, worst": quantile(seeksMs, 1).toFixed(0),
      },
    ]);
  },
} satisfies Benchmark;
