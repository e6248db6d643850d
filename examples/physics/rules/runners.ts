import RAPIER from "@dimforge/rapier2d-deterministic-compat";
import { BALL_RADIUS, CRATE_HALF, groups, RUNNER, SOLID } from "./pitch.ts";
import type { Controls, Ctx, Runner, State, Team } from "./types.ts";

export const RUNNER_RADIUS = 0.62;
export const KICK_REACH = 1.5;
export const KICK_FRAMES = 20;
export const CRATE_KICKS = 3;
const SPEED = 9;
const JUMP_SPEED = 14;
/** A jump is higher while its button is held. */
const GRAVITY = { rising: 32, falling: 55 };

/** The ball and other runners are no obstacles, so a runner shoves the one and passes the others. */
const CHARACTER = { offset: 0.03, mass: 4, filterGroups: groups(RUNNER, SOLID) };

export function addRunner({ physics: { world }, runners }: State, id: number, team: Team): void {
  const mates = [...runners.values()].filter((runner) => runner.team === team).length;
  const body = world.createRigidBody(
    RAPIER.RigidBodyDesc.kinematicPositionBased().setTranslation(-team * (9.5 - 1.4 * mates), 2),
  );
  const shape = RAPIER.ColliderDesc.ball(RUNNER_RADIUS).setCollisionGroups(groups(RUNNER));
  world.createCollider(shape, body);
  runners.set(id, {
    body: body.handle,
    team,
    vx: 0,
    vy: 0,
    grounded: false,
    facing: team,
    jumps: 0,
    jumpHeld: false,
    kickedAt: -KICK_FRAMES,
  });
}

export function removeRunner({ physics, runners }: State, id: number): void {
  const runner = runners.get(id);
  if (runner) physics.world.removeRigidBody(physics.body(runner.body));
  runners.delete(id);
}

function kick(state: State, id: number, runner: Runner, ctx: Ctx): void {
  const { physics, crates } = state;
  const { x, y } = physics.body(runner.body).translation();
  // Rapier allows no change inside a query's callback, so the handles are gathered first.
  const near: number[] = [];
  physics.world.intersectionsWithShape({ x, y }, 0, new RAPIER.Ball(KICK_REACH), (collider) => {
    const handle = collider.parent()?.handle;
    if (handle !== undefined && (handle === state.ball || crates.has(handle))) near.push(handle);
    return true;
  });

  for (const handle of near) {
    const body = physics.body(handle);
    const at = body.translation();
    const isBall = handle === state.ball;
    const [dx, dy] = [at.x - x, at.y - y + (isBall ? BALL_RADIUS : CRATE_HALF)];
    const scale = (isBall ? 22 : 11) / (Math.hypot(dx, dy) || 1);
    body.setLinvel({ x: dx * scale, y: dy * scale }, true);
    body.setAngvel(-4 * dx, true);
    if (isBall) continue;
    const kicks = (crates.get(handle) ?? 0) + 1;
    crates.set(handle, kicks);
    if (kicks < CRATE_KICKS) continue;
    crates.delete(handle);
    physics.world.removeRigidBody(body);
    ctx.emit("smashed", { x: at.x, y: at.y, crate: handle });
  }
  runner.kickedAt = ctx.frame;
  ctx.emit("kicked", { x, y, runner: id, hit: near.length > 0 });
}

export function driveRunner(state: State, id: number, controls: Controls, ctx: Ctx): void {
  const runner = state.runners.get(id);
  if (!runner) return;
  const { physics } = state;
  if (controls.x) runner.facing = controls.x > 0 ? 1 : -1;
  runner.vx += (controls.x * SPEED - runner.vx) * (runner.grounded ? 0.25 : 0.1);

  if (runner.grounded) runner.jumps = 2;
  if (controls.jump && !runner.jumpHeld && runner.jumps > 0) {
    runner.jumps--;
    runner.vy = JUMP_SPEED;
    const { x, y } = physics.body(runner.body).translation();
    ctx.emit("jumped", { x, y: y - RUNNER_RADIUS, runner: id });
  }
  runner.jumpHeld = controls.jump;
  runner.vy -= (controls.jump && runner.vy > 0 ? GRAVITY.rising : GRAVITY.falling) * ctx.dt;

  const desired = { x: runner.vx * ctx.dt, y: runner.vy * ctx.dt };
  const { grounded, hits } = physics.moveCharacter(runner.body, desired, CHARACTER);
  runner.grounded = grounded && runner.vy <= 0;
  if (runner.grounded || hits.some(({ normal }) => normal.y < -0.7 && runner.vy > 0)) runner.vy = 0;

  if (controls.kick && ctx.frame - runner.kickedAt >= KICK_FRAMES) kick(state, id, runner, ctx);
}
