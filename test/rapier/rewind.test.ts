import { describe, expect, test } from "vitest";
import { blend, defineGame, input, lagCompensation, plain } from "../../src/sim/index.ts";
import { play, seated } from "../support/play.ts";
import { ENGINES, run, vector, yard } from "./support.ts";

describe.each(ENGINES)("in %s", (name, R) => {
  const turn = (angle) =>
    name === "2D" ? angle : { x: 0, y: 0, z: Math.sin(angle / 2), w: Math.cos(angle / 2) };

  test("a ray meets a body where it was and as it was turned, and the world does not change", async () => {
    const { store, physics, add } = await yard(R, { gravity: vector(0, 0) });
    const desc = R.RigidBodyDesc.dynamic()
      .setTranslation(10, 5, 0)
      .setRotation(turn(Math.PI / 2));
    const plank = physics.world.createRigidBody(desc);
    // Turned upright, the plank covers x from 9.5 to 10.5, and y from 6 to 10.
    physics.world.createCollider(R.ColliderDesc.cuboid(2, 0.5, 1).setTranslation(3, 0, 0), plank);
    const own = add(0, 9);
    run(physics, 1);
    const seen = { poses: physics.poses };
    plank.setTranslation(vector(-30, 20), true);
    plank.setRotation(turn(0.3), true);
    add(5, 9);

    for (const frame of [2, 3]) {
      const hash = store.hash(physics);
      const cast = (y, options) => physics.castRay(seen, vector(0, y), vector(7, 0), options);
      const hit = cast(9, { exclude: own });
      expect(hit).toMatchObject({ body: plank.handle, distance: expect.closeTo(9.5, 3) });
      expect(hit.point).toMatchObject({ x: expect.closeTo(9.5, 3), y: expect.closeTo(9, 3) });
      expect(cast(9).body).toBe(own);
      expect([cast(5.5), cast(7, { maxDistance: 9 }), cast(7, { filter: () => false })]).toEqual(
        Array(3).fill(undefined),
      );
      expect(physics.castRay(seen, vector(3, 4), vector(0, -1))).toMatchObject({
        body: null,
        distance: 4,
      });
      expect(store.hash(physics)).toBe(hash);
      run(physics, 1, frame);
    }
  });

  test.each([1, 3])(
    "a shot at a fast ball as it is drawn hits, with a divisor of %i",
    async (divisor) => {
      const { store: physics, add } = await yard(R, { gravity: vector(0, 0), divisor });
      const game = defineGame({
        name: "clays",
        version: 1,
        tickRate: 30,
        maxPlayers: 2,
        input: { x: input.int(0, 1e6), fire: input.press() },
        load: physics.load,
        store: plain({ parts: { physics } }),
        view: blend({ physics: physics.blend }),
        rewind: lagCompensation({ inputs: ["fire"] }),
        setup(ctx) {
          const part = physics.create(ctx);
          const ball = add(0, 5, R.RigidBodyDesc.dynamic().setLinvel(30, 0, 0), part);
          return { physics: part, ball, seen: 0, present: 0 };
        },
        step(state, ctx) {
          for (const player of ctx.players.filter(({ input }) => input.fire)) {
            const hits = (as) =>
              state.physics.castRay(as.physics, vector(player.input.x / 100, 1), vector(0, 1))
                ?.body === state.ball;
            state.seen += hits(ctx.seenBy(player));
            state.present += hits(state);
          }
          state.physics.step(ctx);
        },
      });
      const script = (world) => {
        const { room } = seated(world, { link: { rttMs: 100 }, inputDelayFrames: 2 });
        for (let draw = 1; draw <= 100; draw++) {
          const { physics, ball } = room.view();
          if (draw > 20 && draw % 10 === 0)
            room.setInput({ x: 100 * physics.poses.get(ball).x, fire: true });
          world.run(17);
        }
        world.run(400);
        expect(room.confirmed.state).toMatchObject({ seen: 8, present: 0 });
      };
      await play(script, { game });
    },
  );
});
