import type { Command } from "../record.ts";
import { type InputLayout, isBoolean, type Values } from "./layout.ts";
import type { ViewStamp } from "./stamp.ts";
import { mapDelays, STAMP_STEPS } from "./stamp.ts";

/** What makes a command a request. No record holds it. */
export interface RequestTag {
  /** Counts up from 1 in each page. */
  readonly id: number;
  /** The page needs no more answers to requests before this one. */
  readonly oldestId: number;
}

export interface SentCommand extends Command {
  readonly request?: RequestTag | undefined;
}

/** What a player did on one frame of their own clock. */
export interface InputEntry {
  /** The frame that it is addressed to. */
  frame: number;
  /** A later frame, for which a room with a shared clock makes it wait. */
  readonly heldUntilFrame?: number | undefined;
  readonly values: Values;
  readonly commands: readonly SentCommand[];
  /** With lag compensation, on the inputs that it lists. */
  readonly seen?: ViewStamp | undefined;
}

export interface TakenInput extends Omit<InputEntry, "frame"> {
  /** How many entries went into this frame. */
  readonly count: number;
}

/**
 * The late-input rule: what `frame` takes from the front of a player's queue. The room commits
 * with it and the client predicts with it.
 *
 * Entries that are due merge, so a burst catches up at once. But a frame closes after a press, a
 * button's edge or a command, and before a delta that would overflow. So no tap is lost, a shot
 * keeps the aim that it was fired with, and no frame holds more than one frame's worth of input.
 */
export function takeInput(
  layout: InputLayout,
  previous: Values,
  queue: readonly InputEntry[],
  frame: number,
): TakenInput {
  let values = layout.carry(previous);
  let count = 0;
  let seen: ViewStamp | undefined;
  for (const entry of queue) {
    if ((entry.heldUntilFrame ?? entry.frame) > frame) break;
    const merged = entry.values.map((value, i) =>
      layout.fields[i]?.kind === "delta" ? value + (values[i] as number) : value,
    );
    if (!layout.inRange(merged)) break;
    const edge = layout.fields.some((field, i) => isBoolean(field) && merged[i] !== values[i]);
    values = merged;
    count++;
    // A late input was aimed at the same picture, which is by now that much further back.
    if (entry.seen)
      seen = mapDelays(entry.seen, (delay) => delay + STAMP_STEPS * (frame - entry.frame));
    if (edge || entry.commands.length) return { values, commands: entry.commands, seen, count };
  }
  return { values, commands: [], seen, count };
}
