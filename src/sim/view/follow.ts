// Numbers that `step` copies from their owner's input, such as an aim. A throttled input reaches
// the state a few times a second, and neither its owner nor anyone else should see those steps.
import { fail } from "../../base/error.ts";
import type { InputLayout, Values } from "../input/layout.ts";
import type { Fields } from "../state/plain/kinds.ts";
import type { Entity, Track } from "./pose.ts";
import { gapBetween } from "./sampling.ts";
import type { EachNode, Node } from "./spec.ts";
import type { Newest } from "./view.ts";

/** A step is spread over the time since the step before it, within these bounds. */
const MIN_GLIDE_MS = 50;
const MAX_GLIDE_MS = 200;
/** A 32-bit column holds an input this closely. */
const FLOAT_ERROR = 1e-5;

/** A number on its way to the state's value. Its times are milliseconds on the view's clock. */
export interface Glide {
  readonly value: number;
  readonly target: number;
  readonly drawnAtMs: number;
  readonly changedAtMs: number;
  readonly endsAtMs: number;
}

/** The local player's input. */
interface OwnInput {
  /** What the controls say now. */
  readonly wanted: Fields;
  /** What `step` was given for `frame`, the newest that is predicted. */
  readonly predicted: Fields;
  readonly frame: number;
}

/** What following needs of one call of `view`. */
export interface Following {
  /** Goes by the match, so that it stands still in a paused replay. */
  readonly timeMs: number;
  /** Undefined for any owner but the local player. */
  ownInput(owner: number): OwnInput | undefined;
}

export function ownInputOf(
  { frame, roster, game }: Newest,
  playerId: number,
  wanted: Values | undefined,
): OwnInput | undefined {
  const predicted = roster.find(({ player }) => player.id === playerId)?.player.input as Fields;
  return wanted && predicted && { wanted: game.layout.toInput(wanted), predicted, frame };
}

function glideTo(target: number, angle: boolean, timeMs: number, before?: Glide): Glide {
  const gap = gapBetween(target, before?.value ?? NaN, angle);
  if (!before || !Number.isFinite(gap)) {
    return { value: target, target, drawnAtMs: timeMs, changedAtMs: -Infinity, endsAtMs: timeMs };
  }
  let { changedAtMs, endsAtMs } = before;
  if (target !== before.target) {
    const spanMs = Math.max(MIN_GLIDE_MS, Math.min(MAX_GLIDE_MS, timeMs - changedAtMs));
    endsAtMs = Math.max(endsAtMs, before.drawnAtMs + spanMs);
    changedAtMs = timeMs;
  }
  const left = timeMs < endsAtMs ? (endsAtMs - timeMs) / (endsAtMs - before.drawnAtMs) : 0;
  return { value: target - gap * left, target, drawnAtMs: timeMs, changedAtMs, endsAtMs };
}

/** Rewrites those numbers of a drawn entity that follow an input, and keeps them in `glides`. */
export function follow(
  { inputs }: EachNode,
  { owner, pose }: Entity,
  track: Track,
  drawn: Fields,
  glides: Glide[],
  { timeMs, ownInput }: Following,
): void {
  inputs?.forEach(({ name, field, angle }, i) => {
    if (typeof pose[name] !== "number") return;
    let glide = glideTo(pose[name], angle, timeMs, glides[i]);
    const own = typeof owner === "number" && ownInput(owner);
    if (own) {
      const newest = (track(own.frame) as Fields | undefined)?.[name] as number;
      const given = own.predicted[field] as number;
      // While the rules ignore the input, as for a player who is stunned, so does the view.
      if (Math.abs(gapBetween(newest, given, angle)) <= FLOAT_ERROR * (1 + Math.abs(given))) {
        glide = { ...glide, value: own.wanted[field] as number };
      }
    }
    glides[i] = glide;
    drawn[name] = glide.value;
  });
}

/** @throws `bad_game`, if anything below `node` follows what is not an analog field. */
export function checkFollowed(node: Node, layout: InputLayout): void {
  if (!("item" in node)) {
    for (const [, child] of node.children) checkFollowed(child, layout);
    return;
  }
  const analog = layout.names.filter((_, i) =>
    ["angle", "axis", "int"].includes(layout.fields[i]?.kind as string),
  );
  for (const { name, field } of node.inputs ?? []) {
    if (analog.includes(field)) continue;
    const fix = analog.length ? `Use one of: ${analog.join(", ")}.` : "The game has none.";
    fail("bad_game", `${node.path}.inputs.${name} must name an angle, axis or int input. ${fix}`);
  }
  checkFollowed(node.item, layout);
}
