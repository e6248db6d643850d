// Lengths are in metres, with the origin on the centre spot and y upwards.
import RAPIER from "@dimforge/rapier2d-deterministic-compat";
import type { Random } from "rollroom";
import type { State, Team } from "./types.ts";

const { ActiveEvents, ColliderDesc, JointData, RigidBodyDesc } = RAPIER;

export const TEAMS: readonly Team[] = [1, -1];
export const GOAL_LINE = 13;
export const GOAL_HEIGHT = 4.4;
export const HALF_WIDTH = 15.4;
export const HEIGHT = 14;
export const BALL_RADIUS = 0.75;
export const CRATE_HALF = 0.5;
export const PADDLE = { y: 9.6, halfLength: 2.2, halfThickness: 0.16 };
const PYRAMID_ROWS = 5;

/** Rapier's interaction groups: what a collider is, then what it meets. */
export const groups = (is: number, meets = 0xffff): number => ((is << 16) | meets) >>> 0;
export const [SOLID, BALL, RUNNER] = [1, 2, 4];

/** The right half's boxes. The left half mirrors them. */
const RIGHT_BLOCKS = [
  { x: 10, y: -2, halfWidth: 10, halfHeight: 2, angle: 0 },
  { x: 10, y: HEIGHT + 2, halfWidth: 10, halfHeight: 2, angle: 0 },
  { x: HALF_WIDTH + 2, y: HEIGHT / 2, halfWidth: 2, halfHeight: HEIGHT, angle: 0 },
  // The crossbar and the ledge lean, so that the ball never comes to rest on them.
  { x: 14.4, y: GOAL_HEIGHT + 0.6, halfWidth: 1.6, halfHeight: 0.18, angle: 0.3 },
  { x: 7.4, y: 4.7, halfWidth: 1.5, halfHeight: 0.18, angle: -0.08 },
];

export const BLOCKS = TEAMS.flatMap((side) =>
  RIGHT_BLOCKS.map((block) => ({ ...block, x: side * block.x, angle: side * block.angle })),
);

type World = State["physics"]["world"];

/** What stays for the whole match. */
export function buildPitch(world: World): Pick<State, "goals" | "paddle"> {
  for (const { x, y, halfWidth, halfHeight, angle } of BLOCKS) {
    const box = ColliderDesc.cuboid(halfWidth, halfHeight).setTranslation(x, y).setRotation(angle);
    world.createCollider(box.setCollisionGroups(groups(SOLID)));
  }

  const goals = new Map<number, Team>();
  for (const team of TEAMS) {
    const net = ColliderDesc.cuboid(0.5, GOAL_HEIGHT / 2 - 0.4)
      .setTranslation(team * (GOAL_LINE + 2 * BALL_RADIUS + 0.3), GOAL_HEIGHT / 2 - 0.4)
      .setSensor(true)
      .setCollisionGroups(groups(SOLID, BALL))
      .setActiveEvents(ActiveEvents.COLLISION_EVENTS);
    goals.set(world.createCollider(net).handle, team);
  }

  const hub = world.createRigidBody(RigidBodyDesc.fixed().setTranslation(0, PADDLE.y));
  const paddle = world.createRigidBody(RigidBodyDesc.dynamic().setTranslation(0, PADDLE.y));
  const blade = ColliderDesc.cuboid(PADDLE.halfLength, PADDLE.halfThickness);
  world.createCollider(blade.setCollisionGroups(groups(SOLID)), paddle);
  const centre = { x: 0, y: 0 };
  const axle = world.createImpulseJoint(JointData.revolute(centre, centre), hub, paddle, true);
  (axle as RAPIER.RevoluteImpulseJoint).configureMotorVelocity(1.5, 2);
  return { goals, paddle: paddle.handle };
}

function addLoose(world: World, body: RAPIER.RigidBodyDesc, shape: RAPIER.ColliderDesc): number {
  const made = world.createRigidBody(body);
  shape.setActiveEvents(ActiveEvents.COLLISION_EVENTS | ActiveEvents.CONTACT_FORCE_EVENTS);
  shape.setContactForceEventThreshold(60);
  world.createCollider(shape, made);
  return made.handle;
}

export function addBall(world: World, random: Random): number {
  const body = RigidBodyDesc.dynamic()
    .setTranslation(0, PYRAMID_ROWS + BALL_RADIUS + 0.6)
    .setLinvel(random.pick(TEAMS) * (0.6 + random.next()), 0)
    .setGravityScale(0.7)
    .setLinearDamping(0.25)
    .setAngularDamping(0.6)
    .setCcdEnabled(true);
  const shape = ColliderDesc.ball(BALL_RADIUS)
    .setDensity(0.5)
    .setRestitution(0.75)
    .setRestitutionCombineRule(RAPIER.CoefficientCombineRule.Max)
    .setCollisionGroups(groups(BALL));
  return addLoose(world, body, shape);
}

/** A pyramid on the centre spot, and a tower before each goal. */
export function stackCrates({ physics: { world }, crates }: State): void {
  const add = (x: number, row: number): void => {
    const body = RigidBodyDesc.dynamic().setTranslation(x, (2 * row + 1) * CRATE_HALF);
    const shape = ColliderDesc.cuboid(CRATE_HALF, CRATE_HALF).setDensity(0.4);
    crates.set(addLoose(world, body, shape.setCollisionGroups(groups(SOLID))), 0);
  };
  for (let row = 0; row < PYRAMID_ROWS; row++) {
    const count = PYRAMID_ROWS - row;
    for (let i = 0; i < count; i++) add((i - (count - 1) / 2) * 1.06, row);
  }
  for (const side of TEAMS) for (let row = 0; row < 3; row++) add(side * (GOAL_LINE - 1.4), row);
}
