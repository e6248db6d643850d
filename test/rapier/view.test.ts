import { expect, test, vi } from "vitest";
import { blend, defineGame, input, plain } from "../../src/sim/index.ts";
import { play, seated } from "../support/play.ts";
import { dt, ENGINES, FLAT, run, SOLID, vector, yard } from "./support.ts";

/** One ball that drifts right at 6 m/s, in no gravity. */
async function drifter(R, tickRate, divisor) {
  const { store: physics, add } = await yard(R, { gravity: vector(0, 0), divisor });
  return defineGame({
    name: "drifter",
    version: 1,
    tickRate,
    maxPlayers: 2,
    input: { push: input.press() },
    load: physics.load,
    store: plain({ parts: { physics } }),
    view: blend({ physics: physics.blend }),
    setup(ctx) {
      const part = physics.create(ctx);
      return { physics: part, ball: add(0, 5, R.RigidBodyDesc.dynamic().setLinvel(6, 0, 0), part) };
    },
    step(state, ctx) {
      for (const { input } of ctx.players) {
        if (input.push) state.physics.body(state.ball).setLinvel(vector(-6, 0), true);
      }
      state.physics.step(ctx);
    },
  });
}

/** The ball's speed on screen, for each of `draws` draws 4 ms apart. */
function speeds(world, { room }, draws) {
  const x = () => room.view().physics.poses.get(room.view().ball).x;
  return Array.from({ length: draws }, () => {
    const before = x();
    world.run(4);
    return (x() - before) / 0.004;
  });
}

test.each([...ENGINES.map(([name, R]) => [name, 60, 1, R]), ["2D", 512, 8, FLAT]])(
  "%s at %i Hz over a divisor of %i: a body glides between steps",
  async (_, hz, divisor, R) => {
    const script = (world) => {
      const player = seated(world);
      speeds(world, player, 20);
      for (const speed of speeds(world, player, 50)) expect(Math.abs(speed - 6)).toBeLessThan(0.6);
    };
    await play(script, { game: await drifter(R, hz, divisor) });
  },
);

test("with a divisor, a rollback moves the body on screen without a jump", async () => {
  const script = (world) => {
    const [watcher, pusher] = [1, 2].map(() => seated(world, { link: { rttMs: 60 } }));
    speeds(world, watcher, 20);
    pusher.room.setInput({ push: true });
    const seen = speeds(world, watcher, 120);
    expect(watcher.stats.rollbacks).toBeGreaterThan(0);
    // The correction is about a metre: in one draw, that would be 250 m/s.
    expect(Math.min(...seen)).toBeGreaterThan(-50);
    expect(seen.at(-1)).toBeCloseTo(-6, 0);
  };
  await play(script, { game: await drifter(FLAT, 512, 8) });
});

test("drawing copies no world, and a turn stays a rotation when its quaternion changes sign", async () => {
  const { store, physics, add } = await yard(SOLID, { gravity: vector(0, 0) });
  const ball = add(0, 5);
  const saves = vi.spyOn(SOLID.World.prototype, "takeSnapshot");
  const smoother = blend(store.blend).smoother(1 / dt);
  smoother.capture(1, physics);
  const turn = (radians) => ({ x: 0, y: Math.sin(radians / 2), z: 0, w: Math.cos(radians / 2) });
  physics.body(ball).setRotation(turn(1 + 2 * Math.PI), true);
  run(physics, 1);
  smoother.capture(2, physics);
  const { rotation } = smoother.draw({ frame: 2, state: physics }, 1.5, 0, null).poses.get(ball);
  expect(Math.abs(rotation.y)).toBeCloseTo(turn(0.5).y, 5);
  expect(rotation.y / rotation.w).toBeCloseTo(Math.tan(0.25), 5);
  expect(saves).not.toHaveBeenCalled();
});
