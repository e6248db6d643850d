import type { Random } from "rollroom";
import type { Collision } from "rollroom/rapier";
import { addBall, HALF_WIDTH, HEIGHT, stackCrates, TEAMS } from "./pitch.ts";
import { addRunner, removeRunner } from "./runners.ts";
import type { Ctx, State, Team } from "./types.ts";

export const WINNING_SCORE = 5;
const CHEER_FRAMES = 150;

function kickOff(state: State, random: Random): void {
  const { physics, crates, runners, score } = state;
  for (const handle of [state.ball, ...crates.keys()]) {
    physics.world.removeRigidBody(physics.body(handle));
  }
  crates.clear();
  stackCrates(state);
  state.ball = addBall(physics.world, random);
  const lineUp = [...runners];
  for (const [id] of lineUp) removeRunner(state, id);
  for (const [id, { team }] of lineUp) addRunner(state, id, team);
  if (TEAMS.some((team) => score[team] >= WINNING_SCORE)) score[1] = score[-1] = 0;
  state.goal = null;
}

function scoreGoal(state: State, team: Team, ctx: Ctx): void {
  const { physics } = state;
  const { x, y } = physics.body(state.ball).translation();
  state.score[team]++;
  state.goal = { team, frame: ctx.frame };
  for (const crate of state.crates.keys()) {
    const body = physics.body(crate);
    const blast = 120 / (5 + Math.abs(body.translation().x - x));
    body.setLinvel({ x: -team * blast, y: blast * (1 + ctx.random.next()) }, true);
    body.setAngvel(team * blast, true);
  }
  ctx.emit("scored", { x, y, team });
}

export function referee(state: State, collisions: Collision[], ctx: Ctx): void {
  const { physics } = state;
  const forces = collisions.filter(({ type }) => type === "force");
  // One bump a frame is all that an ear can use.
  const [hardest] = forces.sort((a, b) => b.force - a.force);
  if (hardest) {
    const bodies = [hardest.body1, hardest.body2];
    const ball = bodies.includes(state.ball);
    const body = ball ? state.ball : bodies.find((it) => it !== null && state.crates.has(it));
    if (typeof body === "number") {
      const { x, y } = physics.body(body).translation();
      ctx.emit("bumped", { x, y, ball, force: hardest.force });
    }
  }

  for (const { type, collider1, collider2 } of collisions) {
    const team = state.goals.get(collider1) ?? state.goals.get(collider2);
    if (type === "start" && team && !state.goal) scoreGoal(state, team, ctx);
  }

  // A runner is infinitely heavy, and can press the ball through a wall.
  const { x, y } = physics.body(state.ball).translation();
  if (Math.abs(x) > HALF_WIDTH || y < 0 || y > HEIGHT) {
    physics.world.removeRigidBody(physics.body(state.ball));
    state.ball = addBall(physics.world, ctx.random);
  }
  if (state.goal && ctx.frame - state.goal.frame >= CHEER_FRAMES) kickOff(state, ctx.random);
}
