import type { JSX } from "preact";
import { counted } from "../../base/text.ts";
import type { Mark, Sample } from "../messages.ts";
import { type Pane, TIMELINE_MS } from "./pane.ts";

const [WIDTH, HEIGHT] = [800, 56];
/** Marks stand in a lane of their own, below the depths. */
const FLOOR = 44;
const LEAST_SCALE_FRAMES = 10;

const depthOf = ({ predicted, confirmed }: Sample): number => predicted - confirmed;

/** The last seconds, newest at the right: how far the prediction ran ahead, and what befell it. */
export function Timeline({ pane: { samples, marks } }: { pane: Pane }): JSX.Element {
  const newest = samples.at(-1);
  const rollbacks = samples.filter(({ rollback }) => rollback);
  const deepest = Math.max(0, ...rollbacks.map(({ rollback }) => rollback));
  const scale = Math.max(LEAST_SCALE_FRAMES, deepest, ...samples.map(depthOf));
  const x = (atMs: number): number => Math.round(WIDTH * (1 - (Date.now() - atMs) / TIMELINE_MS));
  const y = (frames: number): number => Math.round(FLOOR - ((FLOOR - 2) * frames) / scale);
  const ahead = samples.map((sample) => `H${x(sample.atMs)}V${y(depthOf(sample))}`).join("");
  const bars = rollbacks
    .map(({ atMs, rollback }) => `M${x(atMs)} ${FLOOR}V${y(rollback)}`)
    .join("");
  const count = (kind: Mark["kind"]): number => marks.filter((mark) => mark.kind === kind).length;
  return (
    <div class="timeline">
      <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`} preserveAspectRatio="none">
        <title>
          The last {TIMELINE_MS / 1000} seconds, up to {Math.round(scale)} frames deep
        </title>
        {samples[0] && (
          <path class="ahead" d={`M${x(samples[0].atMs)} ${FLOOR}${ahead}V${FLOOR}z`} />
        )}
        <path class="rollback" d={bars} />
        <path class="confirmed" d={`M0 ${FLOOR}H${WIDTH}`} />
        {marks.map((mark) => (
          <rect
            key={mark}
            class={mark.kind}
            x={x(mark.atMs) - 2}
            y={FLOOR + 3}
            width="5"
            height="8"
          >
            <title>{mark.text}</title>
          </rect>
        ))}
      </svg>
      <ul>
        <li class="confirmed">confirmed {newest?.confirmed ?? 0}</li>
        <li class="ahead">predicted +{newest ? depthOf(newest) : 0}</li>
        <li class="rollback">
          {counted(rollbacks.length, "rollback")}
          {deepest > 0 && `, ${Math.round(deepest)} deep`}
        </li>
        <li class="late">{count("late")} late</li>
        <li class="effect">{counted(count("effect"), "effect")}</li>
        {count("cancelled") > 0 && <li class="cancelled">{count("cancelled")} cancelled</li>}
      </ul>
    </div>
  );
}
