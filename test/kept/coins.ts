// Each round has a new physics world, in which a character walks through a coin. Release 0.2.0
// recorded releases/0.2.0/coins.replay from this, and heard of no coin.
import RAPIER from "@dimforge/rapier2d-deterministic-compat";
import { rapier } from "../../src/rapier/index.ts";
import { defineGame, plain } from "../../src/sim/index.ts";

const physics = rapier(RAPIER, { gravity: { x: 0, y: 0 } });

function newRound(ctx) {
  const part = physics.create(ctx);
  const { world } = part;
  const { ball } = RAPIER.ColliderDesc;
  world.createCollider(
    ball(0.5),
    world.createRigidBody(RAPIER.RigidBodyDesc.kinematicPositionBased()),
  );
  world.createCollider(ball(0.5).setTranslation(2, 0).setSensor(true).setActiveEvents(1));
  return part;
}

export const coins = defineGame({
  name: "coins",
  version: 1,
  tickRate: 20,
  maxPlayers: 2,
  input: {},
  load: physics.load,
  store: plain({ parts: { physics } }),
  setup: (ctx) => ({ physics: newRound(ctx), heard: 0 }),
  step(state, ctx) {
    if (ctx.frame % 10 === 0) state.physics = newRound(ctx);
    state.physics.moveCharacter(0, { x: 0.5, y: 0 });
    state.heard += state.physics.step(ctx).length;
  },
});
