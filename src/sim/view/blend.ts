import { RollroomError } from "../../base/error.ts";
import { anAmount, checkFields, optional } from "../../base/validate.ts";
import type { Values } from "../input/layout.ts";
import { Delays } from "./delays.ts";
import { type Draw, drawNode } from "./drawing.ts";
import { Memory } from "./fading.ts";
import type { Focus } from "./focus.ts";
import { checkFollowed, ownInputOf } from "./follow.ts";
import { type Capturing, capture, fieldsOf } from "./pose.ts";
import { samePrototype } from "./pose-types.ts";
import {
  type Blend,
  type BlendOptions,
  compile,
  type EachNode,
  type Node,
  type ObjectNode,
} from "./spec.ts";
import { tween } from "./tween.ts";
import type { ViewTimes } from "./view.ts";
import { type Newest, type Smoother, type View, WORLD } from "./view.ts";

/** History beyond the longest delay, so that the draw before this one can be looked at again. */
const SPARE_MS = 150;
/** e^-3 is a twentieth. */
const DECAY_RATE = 3;
/** An entity that has slowed down is soon judged by its new pace. */
const PACE_HALF_LIFE_MS = 2000;

class Blender implements Smoother {
  drawn: ViewTimes | undefined;
  readonly #root: Node;
  readonly #framesPerMs: number;
  readonly #decayMs: number;
  readonly #trails: boolean;
  readonly #delays: Delays;
  /** Frame n is at n modulo the length. */
  readonly #poses: ({ frame: number; pose: unknown } | undefined)[];
  #memory = new Memory();
  readonly #capturing: Capturing;
  readonly #paces = new Map<ObjectNode, number>();
  #revisedFrame = Infinity;
  #time = -Infinity;
  #drawnAtMs: number | undefined;
  #localId: number | null = null;

  constructor(
    root: Node,
    { decayMs = 100, maxDelayMs = 350 }: BlendOptions,
    tickRate: number,
    trails: boolean,
    warn: (error: RollroomError) => void,
    focus: Focus | undefined,
  ) {
    const warned = new Set<EachNode>();
    this.#capturing = {
      typeOf: samePrototype,
      focus,
      duplicate(node, id) {
        if (warned.has(node)) return;
        warned.add(node);
        const message = `${node.path}.id gives two entities the id ${String(id)}. Both are drawn, and may be taken for each other.`;
        warn(new RollroomError("bad_game", message));
      },
    };
    this.#trails = trails;
    this.#root = root;
    this.#framesPerMs = tickRate / 1000;
    this.#decayMs = decayMs;
    this.#delays = new Delays(maxDelayMs * this.#framesPerMs);
    const keptMs = SPARE_MS + (root.owned || trails ? maxDelayMs : 0);
    this.#poses = Array.from({ length: Math.ceil(keptMs * this.#framesPerMs) + 4 });
  }

  capture(frame: number, state: unknown, afterFrame = frame - 1): void {
    const firstFrame = Math.min(frame, afterFrame + 1);
    if (firstFrame <= Math.ceil(this.#time)) {
      this.#revisedFrame = Math.min(this.#revisedFrame, firstFrame);
    }
    // Before the last draw and the step that led to it, only what is drawn in the past is looked at again.
    const isPast = !this.#trails && frame < Math.ceil(this.#time) - 2;
    const pose = capture(this.#root, state, isPast ? "owned" : "all", this.#capturing);
    const { length } = this.#poses;
    const frames = frame - afterFrame;
    if (frames > 1) {
      const from = this.#find(afterFrame)?.pose ?? pose;
      const poses = [this.#find(afterFrame - frames)?.pose, from, pose] as const;
      const paceOf = (node: ObjectNode): number | undefined => this.#paces.get(node);
      for (let at = Math.max(1, frames - length + 1); at < frames; at++) {
        const between = tween(this.#root, poses, { at, frames, paceOf }, this.#memory);
        this.#poses[(afterFrame + at) % length] = { frame: afterFrame + at, pose: between };
      }
    }
    this.#poses[frame % length] = { frame, pose };
  }

  heard(playerId: number, lateFrames: number): void {
    if (playerId !== this.#localId) this.#delays.heard(playerId, lateFrames);
  }

  delayOf(playerId: number): number {
    const { drawn } = this;
    if (!drawn || playerId === this.#localId) return 0;
    return this.#time - (drawn.owners.get(playerId) ?? drawn.world);
  }

  forget(): void {
    this.#poses.fill(undefined);
    this.#memory = new Memory();
    this.#time = -Infinity;
    this.drawn = undefined;
  }

  draw(
    newest: Newest,
    position: number,
    nowMs: number,
    localId: number | null,
    wanted?: Values,
  ): unknown {
    // The clock can stand still or be set back. A little is waited out; a lot starts afresh.
    if (Math.max(newest.frame, position) < this.#time) this.forget();
    const time = Math.max(position, this.#time);
    if (!this.#find(Math.min(Math.ceil(time), newest.frame)))
      this.capture(newest.frame, newest.state);
    const elapsedMs = nowMs - (this.#drawnAtMs ?? nowMs);
    this.#delays.advance(elapsedMs * this.#framesPerMs);
    this.#localId = localId;
    const trail = this.#trails ? Math.max(this.#delays.of(WORLD), time - newest.frame + 1e-9) : 0;
    // A spectator predicts nothing, so has nothing to hide.
    const remoteDelay = (owner: number): number =>
      this.#trails || localId === null ? trail : this.#delays.of(owner);
    const owners = new Map<number, number>();
    this.drawn = { world: time - trail, owners };
    const revisedFrame = this.#revisedFrame;
    const draw: Draw = {
      time,
      timeMs: time / this.#framesPerMs,
      ownInput: (owner) => (owner === localId ? ownInputOf(newest, owner, wanted) : undefined),
      revisedFrame,
      // The first pose stands in for all before it.
      changedFrame:
        revisedFrame < Infinity && !this.#find(revisedFrame - 1) ? -Infinity : revisedFrame,
      paces: this.#paces,
      focus: this.#capturing.focus,
      slowing: Math.exp((-Math.LN2 * elapsedMs) / PACE_HALF_LIFE_MS),
      decay: this.#decayMs && Math.exp((-DECAY_RATE * elapsedMs) / this.#decayMs),
      delays: this.#trails ? [0, trail] : this.#delays.distinctAt(time),
      delayOf(owner) {
        const delay = owner === localId ? 0 : remoteDelay(owner);
        owners.set(owner, time - delay);
        return delay;
      },
    };
    const known = new Map<number, unknown>();
    const track = (frame: number): unknown => {
      if (!known.has(frame)) known.set(frame, this.#nearest(frame, newest.frame));
      return known.get(frame);
    };
    const pose = track(Math.ceil(time - trail));
    this.#revisedFrame = Infinity;
    this.#time = time;
    this.#drawnAtMs = nowMs;
    if (typeof pose !== "object" || !pose) return newest.state;
    // At the root, what does not blend is the newest there is.
    const root = this.#root;
    const base = "item" in root ? pose : fieldsOf(root, newest.state as object, samePrototype);
    return drawNode(root, track, base, trail, this.#memory, draw);
  }

  #find(frame: number): { pose: unknown } | undefined {
    const entry = this.#poses[frame % this.#poses.length];
    return entry?.frame === frame ? entry : undefined;
  }

  /** Frames are missing before the first draw and across a snapshot. The next one stands in. */
  #nearest(wanted: number, newest: number): unknown {
    for (let frame = Math.max(wanted, newest - this.#poses.length); frame <= newest; frame++) {
      const entry = this.#find(frame);
      if (entry) return entry.pose;
    }
    return undefined;
  }
}

/**
 * Says what `room.view()` smooths. None of it touches the simulation.
 *
 * @throws `bad_game`, naming the field.
 * @example
 * view: blend<State>({
 *   ball: { x: "linear", y: "linear" },
 *   players: { each: { x: "linear", y: "linear", aim: "angle" }, owner: (_, id) => id },
 * }, { teleport: 100 })
 */
export function blend<State>(spec: Blend<State>, options: BlendOptions = {}): View<State> {
  checkFields("bad_game", "blend's options", options, {
    teleport: optional(anAmount(Infinity)),
    decayMs: optional(anAmount(10_000)),
    maxDelayMs: optional(anAmount(2000)),
  });
  const root = compile(spec, "game.view", options.teleport);
  return {
    root,
    checkInputs: (layout) => checkFollowed(root, layout),
    smoother: (tickRate, trails = false, warn = () => {}, focus = undefined) =>
      new Blender(root, options, tickRate, trails, warn, focus) as Smoother<State>,
  };
}
