import type { Random } from "rollroom";
import type { Collision } from "rollroom/rapier";
import { addBall, HALF_WIDTH, HEIGHT, stackCrates, TEAMS } from "./pitch.ts";
import { addRunner, removeRunner } from "./runners.ts";
import type { Ctx, State, Team } from "./types.ts";

export const WINNING_SCORE = 5;
const CHEER_FRAMES = 150;
const MAX_STUCK_FRAMES = 300;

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

/** A hard contact that has just begun. One a frame is all that an ear can use. */
function announceBump(state: State, collisions: Collision[], ctx: Ctx): void {
  // A pair's events come together, with its force last.
  const bump = collisions.find(({ type, collider1, collider2 }, i) => {
    const before = collisions[i - 1];
    const isNew = before?.collider1 === collider1 && before.collider2 === collider2;
    return type === "force" && isNew;
  });
  const bodies = bump ? [bump.body1, bump.body2] : [];
  const ball = bodies.includes(state.ball);
  const body = ball ? state.ball : bodies.find((it) => it !== null && state.crates.has(it));
  if (!bump || typeof body !== "number") return;
  const { x, y } = state.physics.body(body).translation();
  ctx.emit("bumped", { x, y, ball, force: bump.force });
}

/** A runner is infinitely heavy, so it can wedge the ball, or press it through a wall. */
function freeBall(state: State, ctx: Ctx): void {
  const { physics } = state;
  const ball = physics.body(state.ball);
  const { x, y } = ball.translation();
  state.stuckFrames = Math.abs(x - state.ballWasAt) < 1 ? state.stuckFrames + 1 : 0;
  if (!state.stuckFrames) state.ballWasAt = x;
  const isInPlay = Math.abs(x) < HALF_WIDTH && y > 0 && y < HEIGHT;
  if (isInPlay && state.stuckFrames < MAX_STUCK_FRAMES) return;
  physics.world.removeRigidBody(ball);
  state.ball = addBall(physics.world, ctx.random);
  state.stuckFrames = 0;
}

export function referee(state: State, collisions: Collision[], ctx: Ctx): void {
  announceBump(state, collisions, ctx);
  for (const { type, collider1, collider2 } of collisions) {
    const team = state.goals.get(collider1) ?? state.goals.get(collider2);
    if (type === "start" && team && !state.goal) scoreGoal(state, team, ctx);
  }
  if (!state.goal) freeBall(state, ctx);
  else if (ctx.frame - state.goal.frame >= CHEER_FRAMES) kickOff(state, ctx.random);
}
