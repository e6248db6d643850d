/**
 * What a player's page was drawing when they gave an input, as delays behind the input's frame:
 *
 *     [the world's delay, an owner's id, that owner's delay, another owner's id, ...]
 *
 * An owner who is not listed was drawn at the world's delay.
 */
export type ViewStamp = readonly number[];

/** Delays count in sixteenths of a frame. */
export const STAMP_STEPS = 16;

/** The stamp of a player who drew nothing: the frame before the input's. */
export const PRESENT: ViewStamp = [STAMP_STEPS];

export const mapDelays = (stamp: ViewStamp, change: (delay: number) => number): ViewStamp =>
  stamp.map((value, i) => (i % 2 ? value : change(value)));
