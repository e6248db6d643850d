import type { BlendOptions } from "rollroom";
import { simulate } from "rollroom/testing";
import type { Recording } from "../recording.ts";
import { type Body, gameWith, TICK_RATE } from "./game.ts";

export const ROUND_TRIPS_MS = [250, 50, 50, 50];
const JITTER_MS = 5;
const FRAME_MS = 1000 / TICK_RATE;

interface Point {
  readonly x: number;
  readonly y: number;
}

/** Where one draw put one body, which moment of it that was, and the newest predicted frame. */
interface Sighting extends Point {
  readonly frame: number;
  readonly predictedFrame: number;
}

/** All that one player saw of one body, which may be their own. */
export interface Observation {
  readonly watcher: number;
  readonly watched: number;
  /** How far each draw moved the body, beyond what it really moved. */
  readonly jumps: number[];
  /** How far behind the watcher's newest predicted frame each draw was. */
  readonly delaysMs: number[];
}

function pointAt(path: readonly Point[], frame: number): Point {
  const [from, to] = [path[Math.floor(frame)], path[Math.ceil(frame)]] as [Point, Point];
  const share = frame % 1;
  return { x: from.x + share * (to.x - from.x), y: from.y + share * (to.y - from.y) };
}

/**
 * Raw prediction moves in whole frames, and is compared with the true motion over those. A smooth
 * view is compared with the true motion in one draw's time, so a delay that changes counts too.
 */
function jumpsOf(seen: readonly Sighting[], path: readonly Point[], drawMs?: number): number[] {
  return seen.slice(1).map((now, i) => {
    const before = seen[i] as Sighting;
    const to = pointAt(path, now.frame);
    const from = pointAt(path, drawMs ? now.frame - drawMs / FRAME_MS : before.frame);
    return Math.hypot(now.x - before.x - (to.x - from.x), now.y - before.y - (to.y - from.y));
  });
}

/** Plays the whole recording, with every player drawing at `drawHz`. */
export async function watch(
  recording: Recording,
  drawHz: number,
  view?: BlendOptions,
): Promise<Observation[]> {
  const drawMs = 1000 / drawHz;
  const paths = ROUND_TRIPS_MS.map((): Point[] => []);
  const seen = paths.map(() => paths.map((): Sighting[] => []));
  const { problems } = await simulate(gameWith(view), {
    script(world) {
      const rooms = ROUND_TRIPS_MS.map(
        (rttMs) => world.join({ link: { rttMs, jitterMs: JITTER_MS }, play: false }).room,
      );
      world.run(1000);
      const ids = rooms.map((room) => room.playerId as number);
      rooms[0]?.on("confirmed", ({ frame, state }) => {
        for (const [i, path] of paths.entries()) {
          path[frame] = { ...(state.bodies.get(ids[i] as number) as Point) };
        }
      });
      world.run(1000);
      for (let timeMs = 0; timeMs < recording.durationMs; timeMs += drawMs) {
        for (const [watcher, room] of rooms.entries()) {
          const { forward, strafe, heading } = recording.at(watcher, timeMs);
          room.setInput({ forward, strafe, heading });
          const { bodies } = room.view();
          const predictedFrame = room.predicted.frame;
          for (const [watched, id] of ids.entries()) {
            seen[watcher]?.[watched]?.push({ ...(bodies.get(id) as Body), predictedFrame });
          }
        }
        world.run(drawMs);
      }
      // For the truth about the last draws.
      world.run(1000);
    },
  });
  if (problems.length) throw new Error(problems.join("\n"));
  return seen.flatMap((bodies, watcher) =>
    bodies.map((sightings, watched) => ({
      watcher,
      watched,
      jumps: jumpsOf(sightings, paths[watched] as Point[], view && drawMs),
      delaysMs: sightings.map(({ frame, predictedFrame }) => (predictedFrame - frame) * FRAME_MS),
    })),
  );
}
