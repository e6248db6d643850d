/** What counts of a gamepad, in the order of the standard mapping. */
export interface PadReading {
  readonly axes: readonly number[];
  readonly buttons: readonly { readonly pressed: boolean }[];
}

/** A trigger that is pulled passes through the centre, but does not stay there this long. */
const REST_MS = 500;
const CENTRE = 0.25;

/** What has been seen of a pad whose layout the browser does not know. */
interface History {
  /** For each axis of the left stick, when it last was off centre. -Infinity once it is trusted. */
  readonly offCentreAtMs: number[];
  readonly released: Set<number>;
}

/**
 * Reads pads. One with no known mapping may have a trigger or a pedal on any axis, resting at -1,
 * and a switch for a button, so each of its parts counts only after it has been seen at rest. Past
 * the first two axes not even that tells: on Linux a trigger reads 0 until its first use.
 */
export function padReader(): (pad: Gamepad) => PadReading {
  const histories = new Map<number, History & { readonly id: string }>();
  return (pad) => {
    const { id, index, mapping } = pad;
    if (mapping !== "") return pad;
    const nowMs = performance.now();
    const stick = pad.axes.slice(0, 2);
    if (histories.get(index)?.id !== id || !histories.has(index)) {
      const offCentreAtMs = stick.map((value) => (Math.abs(value) > CENTRE ? nowMs : -Infinity));
      histories.set(index, { id, offCentreAtMs, released: new Set() });
    }
    const { offCentreAtMs, released } = histories.get(index) as History;
    return {
      axes: stick.map((value, i) => {
        const sinceMs = offCentreAtMs[i] ?? -Infinity;
        if (sinceMs === -Infinity) return value;
        if (Math.abs(value) > CENTRE) offCentreAtMs[i] = nowMs;
        else if (nowMs - sinceMs >= REST_MS) offCentreAtMs[i] = -Infinity;
        return 0;
      }),
      buttons: pad.buttons.map(({ pressed }, i) => {
        if (!pressed) released.add(i);
        return { pressed: pressed && released.has(i) };
      }),
    };
  };
}
