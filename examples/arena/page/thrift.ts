import type { TypesOf } from "rollroom";
import type { ClientRoom } from "rollroom/client";
import type game from "../game.ts";
import type { Input } from "../rules/types.ts";

const AIM_STEP = Math.PI / 64;
const IDLE_AIM_FRAMES = 20;
/** An input that is set this close to the end of a reload is in time for the shot. */
const NOTICE_FRAMES = 3;
/** More than half a step, so that a thumb resting between two steps does not flicker. */
const MOVE_SLACK = 0.3;

type Room = Pick<ClientRoom<TypesOf<typeof game>>, "setInput" | "predicted" | "playerId">;

/**
 * Stands between the controls and the room. A mouse or a stick changes on every frame, and each
 * change costs bytes, a place in the replay and a rollback for everyone else. So sticks move in
 * steps, and aim is sent just before each shot and otherwise three times a second.
 */
export class Thrift {
  /** The true aim, for drawing. */
  aim: number | undefined;
  readonly #room: Room;
  readonly #move = { x: 0, y: 0 };
  #firing = false;
  #aimedAt = -Infinity;

  constructor(room: Room) {
    this.#room = room;
  }

  setInput({ aim, x, y, fire, dash }: Partial<Input>): void {
    this.aim = aim ?? this.aim;
    this.#firing = fire ?? this.#firing;
    this.#room.setInput({ x: this.#step("x", x), y: this.#step("y", y), fire, dash });
    if (fire || dash) this.#sendAim();
  }

  /** Call it on every draw. */
  update(): void {
    const { frame, state } = this.#room.predicted;
    const shotAt = state.ships.get(this.#room.playerId ?? NaN)?.reloadedAt ?? 0;
    const noticeAt = shotAt - NOTICE_FRAMES;
    const shotIsDue = this.#firing && frame >= noticeAt && this.#aimedAt < noticeAt;
    // The frame can go back, when a room is restored.
    if (shotIsDue || Math.abs(frame - this.#aimedAt) >= IDLE_AIM_FRAMES) this.#sendAim();
  }

  #sendAim(): void {
    if (this.aim === undefined) return;
    this.#room.setInput({ aim: Math.round(this.aim / AIM_STEP) * AIM_STEP });
    this.#aimedAt = this.#room.predicted.frame;
  }

  #step(axis: "x" | "y", value: number | undefined): number {
    if (value !== undefined && Math.abs(value - this.#move[axis]) > MOVE_SLACK) {
      this.#move[axis] = Math.round(2 * value) / 2;
    }
    return this.#move[axis];
  }
}
