import { type BlendOptions, blend, defineGame, input } from "rollroom";

export const TICK_RATE = 60;
/** In units a frame: about 500 a second, for a body that is 32 wide. */
const RUN_SPEED = 8;
/** The share of the way to the wanted velocity that a frame covers. */
const GRIP = 0.06;

export interface Body {
  x: number;
  y: number;
  vx: number;
  vy: number;
  /** It blends too, and so tells which moment of a body a view shows. */
  frame: number;
}

export type State = { bodies: Map<number, Body> };

/**
 * Runs and strafes as in a first-person shooter, on an open floor. Without `options` the game has
 * no view, so that `room.view()` is the raw prediction.
 */
export const gameWith = (options?: BlendOptions) =>
  defineGame({
    name: "view",
    version: 1,
    tickRate: TICK_RATE,
    maxPlayers: 4,
    input: { forward: input.axis(), strafe: input.axis(), heading: input.angle() },
    view:
      options &&
      blend<State>(
        { bodies: { each: { x: "linear", y: "linear", frame: "linear" }, owner: (_, id) => id } },
        options,
      ),
    setup: (): State => ({ bodies: new Map() }),
    onJoin({ bodies }, { id }, { frame }) {
      bodies.set(id, { x: 0, y: 0, vx: 0, vy: 0, frame });
    },
    step({ bodies }, { players, frame }) {
      for (const { id, input } of players) {
        const body = bodies.get(id) as Body;
        const [cos, sin] = [Math.cos(input.heading), Math.sin(input.heading)];
        body.vx += GRIP * (RUN_SPEED * (input.forward * cos + input.strafe * sin) - body.vx);
        body.vy += GRIP * (RUN_SPEED * (input.forward * sin - input.strafe * cos) - body.vy);
        body.x += body.vx;
        body.y += body.vy;
        body.frame = frame;
      }
    },
  });
