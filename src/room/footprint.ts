// Estimates of what an open room holds of its host's memory. No engine tells the true figure.

/** In the frozen payload, and again in the state that `setup` may build from it. */
const OBJECT_BYTES = 128;
const VALUE_BYTES = 16;
/** The text, the strings in it, and the copy that a welcome carries. */
const TEXT_COPIES = 3;
/** The state, and the keyframe that joiners share. */
const STATE_COPIES = 2;

/** Size alone would mislead: `[{},{},…]` takes fifty times its text once it is parsed. */
export function payloadFootprint(json: string): number {
  let bytes = TEXT_COPIES * json.length;
  for (let i = 0; i < json.length; i++) {
    const character = json[i];
    if (character === ",") bytes += VALUE_BYTES;
    else if (character === "{" || character === "[") bytes += OBJECT_BYTES;
  }
  return bytes;
}

export const stateFootprint = (snapshotBytes: number): number => STATE_COPIES * snapshotBytes;
