import { deepFreeze } from "../base/json.ts";
import { type InputLayout, type Patch, patchBetween, type Values } from "./input/layout.ts";
import type { ViewStamp } from "./input/stamp.ts";
import type { Join, Member } from "./roster.ts";

/** A player's command, or a server event. */
export interface Command {
  /** Its place among those that the game declares. */
  readonly index: number;
  readonly json: string;
}

/**
 * All that goes into one frame, in the order applied. Players are named by slot, and each list is
 * in id order, so that two records with the same meaning are equal.
 */
export interface FrameRecord {
  /** How long the match slept before this frame, in whole ms. Never 0. */
  sleptMs?: number;
  readonly leaves: number[];
  readonly joins: Join[];
  /** The players whose `connected` flips. */
  readonly links: number[];
  /** The players whose `hidden` flips. Never an empty list. */
  hides?: number[];
  /** In the order that the room accepted them. */
  readonly events: Command[];
  readonly commands: ({ readonly slot: number } & Command)[];
  /** Departures from the missing-input rule. */
  readonly inputs: { readonly slot: number; readonly patch: Patch }[];
  /** With lag compensation: what players were drawing as they acted. Never an empty list. */
  seen?: { readonly slot: number; readonly stamp: ViewStamp }[];
}

/** A part of a record that came from outside, and that one call of a hook is given. */
export type HookInput = FrameRecord["joins" | "events" | "commands"][number];

export const emptyRecord = (): FrameRecord => ({
  leaves: [],
  joins: [],
  links: [],
  events: [],
  commands: [],
  inputs: [],
});

/** For frames in which nothing happens. They share it, so it is frozen. */
export const NO_RECORD: FrameRecord = /* @__PURE__ */ deepFreeze(/* @__PURE__ */ emptyRecord());

/** Adds what a member does on the record's frame. */
export function recordInput(
  record: FrameRecord,
  layout: InputLayout,
  { player: { slot }, values: previous }: Member,
  values: Values,
  commands: readonly Command[] = [],
  stamp?: ViewStamp,
): void {
  const patch = patchBetween(layout.carry(previous), values);
  if (patch.length) record.inputs.push({ slot, patch });
  for (const { index, json } of commands) record.commands.push({ slot, index, json });
  if (!stamp) return;
  record.seen ??= [];
  record.seen.push({ slot, stamp });
}
