import { TEAMS } from "./pitch.ts";
import { addRunner, driveRunner, KICK_REACH, removeRunner } from "./runners.ts";
import type { Controls, Ctx, Runner, State, Team } from "./types.ts";

const botOf = (team: Team): number => (team === 1 ? -1 : -2);

export const playersOn = ({ runners }: State, team: Team): number =>
  [...runners].filter(([id, runner]) => id >= 0 && runner.team === team).length;

/** Gives a bot to each team that has no player, and to no other. */
export function castBots(state: State): void {
  for (const team of TEAMS) {
    if (playersOn(state, team)) removeRunner(state, botOf(team));
    else if (!state.runners.has(botOf(team))) addRunner(state, botOf(team), team);
  }
}

/** Gets behind the ball and kicks it, and is slow enough about both to be beaten. */
function decide({ physics, ball, crates }: State, runner: Runner, { random }: Ctx): Controls {
  const me = physics.body(runner.body).translation();
  const { x, y } = physics.body(ball).translation();
  const isBehind = (x - me.x) * runner.team > 0;
  const distance = Math.hypot(x - me.x, y - me.y);
  const way = Math.max(-0.75, Math.min(0.75, x - runner.team - me.x));
  const isBlocked = [...crates.keys()].some((crate) => {
    const at = physics.body(crate).translation();
    return Math.hypot(at.x - me.x - way, at.y - me.y) < 0.9;
  });
  const wantsUp = isBlocked || (distance < 3.5 && (!isBehind || y > me.y + 1.5));
  return {
    x: way,
    jump: runner.vy > 0 ? runner.jumpHeld : wantsUp && random.next() < 0.08,
    kick:
      isBehind && distance < KICK_REACH + 0.5
        ? random.next() < 0.1
        : isBlocked && random.next() < 0.03,
  };
}

export function driveBots(state: State, ctx: Ctx): void {
  for (const [id, runner] of state.runners) {
    if (id < 0) driveRunner(state, id, decide(state, runner, ctx), ctx);
  }
}
