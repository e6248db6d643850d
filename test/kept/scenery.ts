// Frozen: balls bounce on scenery, on a shared clock. Each release that has both keeps its replay.
import RAPIER from "@dimforge/rapier2d-deterministic-compat";
import { defineGame, input, plain } from "rollroom";
import { rapier } from "rollroom/rapier";

const physics = rapier(RAPIER, { gravity: { x: 0, y: -10 } });

export const scenery = defineGame({
  name: "kept-scenery",
  version: 1,
  tickRate: 20,
  maxPlayers: 2,
  input: { kick: input.press() },
  sharedClock: { inputDelayFrames: 2 },
  load: physics.load,
  store: plain({ parts: { physics } }),
  level: () => ({
    scenery: physics.scenery([
      RAPIER.ColliderDesc.cuboid(50, 1),
      RAPIER.ColliderDesc.polyline(new Float32Array([-9, 5, -4, 1, 4, 1, 9, 5])),
    ]),
  }),
  setup: (ctx) => ({ physics: physics.create(ctx, { scenery: ctx.level.scenery }), balls: [] }),
  onJoin({ physics: { world }, balls }, { slot }) {
    const body = world.createRigidBody(RAPIER.RigidBodyDesc.dynamic().setTranslation(5 + slot, 6));
    world.createCollider(RAPIER.ColliderDesc.ball(0.4), body);
    balls[slot] = body.handle;
  },
  step(state, ctx) {
    for (const { slot, input } of ctx.players) {
      const ball = state.physics.world.getRigidBody(state.balls[slot]);
      if (input.kick) ball.applyImpulse({ x: 0, y: 1 }, true);
    }
    state.physics.step(ctx);
  },
});
